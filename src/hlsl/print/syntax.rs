//! Writes expressions, with the parentheses that HLSL needs and those that a reader wants.

use super::Printer;
use super::expression::{Expr, Kind};
use super::literal::{self, Style};

/// How tightly an expression holds together; the first, most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Primary,
    Unary,
    Product,
    Sum,
    Shift,
    Comparison,
    Bitwise,
    Logical,
    Ternary,
}

fn form_of(symbol: &str) -> Form {
    match symbol {
        "*" | "/" | "%" => Form::Product,
        "+" | "-" => Form::Sum,
        "<<" | ">>" => Form::Shift,
        "&" | "|" | "^" => Form::Bitwise,
        "&&" | "||" => Form::Logical,
        _ => Form::Comparison,
    }
}

impl Expr {
    pub fn form(&self) -> Form {
        match &self.kind {
            Kind::Infix(symbol, _) => form_of(symbol),
            Kind::Ternary(_) => Form::Ternary,
            Kind::Prefix(..) | Kind::Cast(..) => Form::Unary,
            // `1.x` is no swizzle, and a repeated constant is a cast.
            Kind::Constant(bits, _) if bits.windows(2).all(|it| it[0] == it[1]) => Form::Unary,
            _ => Form::Primary,
        }
    }
}

impl Printer<'_> {
    pub(super) fn write(&mut self, expr: &Expr) {
        let span = self.out.open(expr.origin);
        match &expr.kind {
            Kind::Name(name) => self.out.push(name),
            Kind::Constant(bits, style) => self.constant(expr, bits, *style),
            Kind::Prefix(symbol, operand) => {
                self.out.push(symbol);
                self.within(operand, Form::Primary);
            }
            Kind::Cast(ty, operand) => {
                self.out.show(format_args!("({ty})"));
                self.within(operand, Form::Unary);
            }
            Kind::Infix(symbol, operands) => self.infix(symbol, operands),
            Kind::Ternary(parts) => {
                for (part, symbol) in parts.iter().zip(["", "? ", ": "]) {
                    if !symbol.is_empty() {
                        self.out.gap();
                    }
                    self.out.push(symbol);
                    self.within(part, if symbol == ": " { Form::Ternary } else { Form::Logical });
                }
            }
            Kind::Call(name, args) | Kind::Construct(name, args) => self.call(name, args),
            Kind::Method(object, name, args) => {
                self.within(object, Form::Primary);
                self.out.push(".");
                self.call(name, args);
            }
            Kind::Field(base, name) => {
                self.within(base, Form::Primary);
                self.out.show(format_args!(".{name}"));
            }
            Kind::Index(pair) => {
                self.within(&pair[0], Form::Primary);
                self.out.push("[");
                self.write(&pair[1]);
                self.out.push("]");
            }
            Kind::Braces(parts) => self.list("{ ", parts, " }"),
            Kind::Transposed(matrix) => self.call("transpose", std::slice::from_ref(matrix)),
            Kind::Column(matrix, column, rows) => {
                self.within(matrix, Form::Primary);
                self.out.push(".");
                rows.iter()
                    .for_each(|row| self.out.show(format_args!("_{}{}", row + 1, column + 1)));
            }
        }
        self.out.close(span);
    }

    /// In parentheses if it is looser than `loosest`.
    fn within(&mut self, expr: &Expr, loosest: Form) {
        let is_wrapped = expr.form() > loosest;
        self.out.push(if is_wrapped { "(" } else { "" });
        self.write(expr);
        self.out.push(if is_wrapped { ")" } else { "" });
    }

    fn infix(&mut self, symbol: &str, [left, right]: &[Expr; 2]) {
        let form = form_of(symbol);
        let loosest = match form {
            Form::Sum => Form::Product,
            Form::Comparison => Form::Sum,
            Form::Logical => Form::Comparison,
            _ => Form::Unary,
        };
        let is_chain = match left.kind {
            Kind::Infix(inner, _) => {
                form_of(inner) == form
                    && (form <= Form::Sum || inner == symbol && form >= Form::Bitwise)
            }
            _ => false,
        };
        self.within(left, if is_chain { form } else { loosest });
        self.out.gap();
        self.out.show(format_args!("{symbol} "));
        self.within(right, loosest);
    }

    fn call(&mut self, name: &str, args: &[Expr]) {
        self.out.push(name);
        self.list("(", args, ")");
    }

    fn list(&mut self, opening: &str, items: &[Expr], closing: &str) {
        self.out.push(opening);
        for (position, item) in items.iter().enumerate() {
            self.out.separate(position);
            self.write(item);
        }
        self.out.push(closing);
    }

    fn constant(&mut self, expr: &Expr, bits: &[u64], style: Style) {
        let (types, scalar) = (&self.declarations.types, expr.scalar());
        let inner = if style == Style::Typed { Style::Plain } else { style };
        match *bits {
            [only] => literal::write(&mut self.out, types, scalar, only, style),
            [first, ..] if expr.form() == Form::Unary => {
                self.out.show(format_args!("({})", types.vector(scalar, bits.len())));
                literal::write(&mut self.out, types, scalar, first, inner);
            }
            _ => {
                self.out.show(format_args!("{}(", types.vector(scalar, bits.len())));
                for (position, &lane) in bits.iter().enumerate() {
                    self.out.separate(position);
                    literal::write(&mut self.out, types, scalar, lane, inner);
                }
                self.out.push(")");
            }
        }
    }
}
