//! Reads an HLSL expression.

use super::Type;

/// This also bounds how deep an expression nests.
const MAX_CHARS: usize = 200;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub enum Expression {
    Number(Type, f64),
    Name(String),
    Member(Box<Self>, String),
    Index(Box<[Self; 2]>),
    /// A function or an operator, with its operands.
    Apply(String, Vec<Self>),
}

type Parsed = Result<Expression, String>;

pub fn parse(text: &str) -> Parsed {
    if text.chars().count() > MAX_CHARS {
        return Err(format!("an expression has at most {MAX_CHARS} characters"));
    }
    let mut parser = Parser(text.trim());
    let expression = parser.choice()?;
    if parser.0.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

/// What is left of the text, which starts with no space.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        match self.0 {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest:.12}`"),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest.trim_start()).is_some()
    }

    fn close(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn take(&mut self, mut is_part: impl FnMut(char) -> bool) -> &'a str {
        let (word, rest) = self.0.split_at(self.0.find(|it| !is_part(it)).unwrap_or(self.0.len()));
        self.0 = rest.trim_start();
        word
    }

    fn name(&mut self) -> Result<String, String> {
        match self.take(|it| it.is_alphanumeric() || it == '_') {
            "" => Err(self.expected("a name or a number")),
            name => Ok(name.to_owned()),
        }
    }

    fn choice(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let first = self.choice()?;
        self.close(":")?;
        Ok(Expression::Apply("?".to_owned(), vec![condition, first, self.choice()?]))
    }

    fn binary(&mut self, least: usize) -> Parsed {
        let mut left = self.unary()?;
        loop {
            let all =
                LEVELS.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |&it| (at, it)));
            let next = all.filter(|it| self.0.starts_with(it.1)).max_by_key(|it| it.1.len());
            let Some((level, operator)) = next.filter(|it| it.0 >= least) else { return Ok(left) };
            self.eat(operator);
            left = Expression::Apply(operator.to_owned(), vec![left, self.binary(level + 1)?]);
        }
    }

    fn unary(&mut self) -> Parsed {
        if let Some(operator) = ["-", "!", "~"].into_iter().find(|it| self.eat(it)) {
            return Ok(Expression::Apply(operator.to_owned(), vec![self.unary()?]));
        }
        let mut operand = self.primary()?;
        loop {
            if self.eat(".") {
                operand = Expression::Member(Box::new(operand), self.name()?);
            } else if self.eat("[") {
                operand = Expression::Index(Box::new([operand, self.choice()?]));
                self.close("]")?;
            } else {
                return Ok(operand);
            }
        }
    }

    fn primary(&mut self) -> Parsed {
        if self.eat("(") {
            let inner = self.choice()?;
            return self.close(")").map(|()| inner);
        }
        if self.0.starts_with(|it: char| it.is_ascii_digit() || it == '.') {
            return self.number();
        }
        let name = self.name()?;
        if !self.eat("(") {
            return Ok(match &*name {
                "true" | "false" => Expression::Number(Type::Bool, (name == "true").into()),
                _ => Expression::Name(name),
            });
        }
        let mut arguments = vec![self.choice()?];
        while self.eat(",") {
            arguments.push(self.choice()?);
        }
        self.close(")").map(|()| Expression::Apply(name, arguments))
    }

    fn number(&mut self) -> Parsed {
        let (is_hex, mut last) = (self.0.starts_with("0x"), ' ');
        let word = self.take(|it| {
            let follows_e = !is_hex && matches!(std::mem::replace(&mut last, it), 'e' | 'E');
            it.is_ascii_alphanumeric() || it == '.' || follows_e && matches!(it, '+' | '-')
        });
        let digits = word.trim_end_matches(['u', 'U']);
        let integer = match digits.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        let float = || word.trim_end_matches(['f', 'F', 'h', 'H']).parse::<f32>();
        // Values are read as signed, so these must be too.
        let integer = integer.map(|it| Expression::Number(Type::Int, it.cast_signed().into()));
        integer
            .or_else(|_| float().map(|it| Expression::Number(Type::Float, it.into())))
            .map_err(|_| format!("`{word}` is no number"))
    }
}
