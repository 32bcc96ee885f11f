//! Reads the elements of one array: integers between commas, or the bytes of strings.

use super::tokens::character;
use super::{Token, Tokens};

/// Of one element's casts and wrappers. It keeps the search linear.
const MAX_WRAPPERS: usize = 4;
const MAX_TYPE_TOKENS: usize = 8;

/// Gives each value with its position. It stops before whatever else comes.
#[derive(Clone)]
pub struct Elements<'a> {
    pub tokens: Tokens<'a>,
    state: State<'a>,
}

#[derive(Clone, Copy)]
enum State<'a> {
    Start,
    AfterComma,
    InString { position: usize, rest: &'a [u8] },
    Over,
}

impl<'a> Elements<'a> {
    pub fn new(tokens: Tokens<'a>) -> Self {
        Self { tokens, state: State::Start }
    }

    pub fn is_in_string(&self) -> bool {
        matches!(self.state, State::InString { .. })
    }

    fn enter_string(&mut self, is_wanted: fn(&[u8]) -> bool) -> Option<()> {
        let mut ahead = self.tokens.clone();
        let (quote, Token::String(rest)) = ahead.next()? else { return None };
        let state = State::InString { position: quote + 1, rest };
        is_wanted(rest).then(|| (self.tokens, self.state) = (ahead, state))
    }
}

impl Iterator for Elements<'_> {
    type Item = (usize, i128);

    fn next(&mut self) -> Option<Self::Item> {
        if matches!(self.state, State::Start) {
            self.enter_string(has_numbers);
        }
        loop {
            match self.state {
                State::Over => return None,
                State::InString { rest: [], .. } => self.enter_string(|_| true)?,
                State::InString { position, rest } => {
                    let (spelling, rest) = rest.split_at(character_length(rest));
                    self.state = State::InString { position: position + spelling.len(), rest };
                    if let Some(value) = character(spelling).filter(|_| spelling != b"\\\n") {
                        return Some((position, value.into()));
                    }
                }
                State::Start | State::AfterComma => {
                    let mut ahead = self.tokens.clone();
                    let element = integer(&mut ahead)?;
                    self.tokens = ahead;
                    let goes_on = take(&mut self.tokens, b',');
                    self.state = if goes_on { State::AfterComma } else { State::Over };
                    return Some(element);
                }
            }
        }
    }
}

/// Tells data from prose.
fn has_numbers(string: &[u8]) -> bool {
    string.windows(2).any(|pair| matches!(pair, [b'\\', b'x' | b'0'..=b'7']))
}

fn character_length(string: &[u8]) -> usize {
    let digits = |skipped, most, radix| {
        let units = string.iter().skip(skipped).take(most);
        skipped + units.take_while(|&&unit| char::from(unit).is_digit(radix)).count()
    };
    match string {
        [b'\\', b'x', ..] => digits(2, 2, 16),
        [b'\\', b'0'..=b'7', ..] => digits(1, 3, 8),
        [b'\\', _, ..] => 2,
        _ => 1,
    }
}

/// `-1`, `(char)0x44`, `std::byte{0x44}`, `static_cast<char>(0x44)` and the like.
fn integer(tokens: &mut Tokens<'_>) -> Option<(usize, i128)> {
    let mut closers = [None; MAX_WRAPPERS];
    for depth in 0..MAX_WRAPPERS {
        let (position, token) = tokens.next()?;
        let value = match token {
            Token::Number(value) => value.into(),
            Token::Mark(b'-') => match tokens.next()?.1 {
                Token::Number(value) => -i128::from(value),
                _ => return None,
            },
            Token::Mark(b'(') => {
                let mut cast = tokens.clone();
                match after_type(&mut cast) {
                    Some(b')') => *tokens = cast,
                    _ => closers[depth] = Some(b')'),
                }
                continue;
            }
            Token::Word(_) => {
                closers[depth] = Some(wrapper(tokens)?);
                continue;
            }
            _ => return None,
        };
        let is_closed = closers.into_iter().rev().flatten().all(|closer| take(tokens, closer));
        return is_closed.then_some((position, value));
    }
    None
}

/// Reads on from a wrapper's first word, and gives the mark that will close it.
fn wrapper(tokens: &mut Tokens<'_>) -> Option<u8> {
    for _ in 0..MAX_TYPE_TOKENS {
        match tokens.next()?.1 {
            Token::Mark(b':') if take(tokens, b':') => _ = tokens.next(),
            Token::Mark(b'<') if after_type(tokens) == Some(b'>') => {}
            Token::Mark(b'(') => return Some(b')'),
            Token::Mark(b'{') => return Some(b'}'),
            _ => break,
        }
    }
    None
}

/// Reads the name of a type, and the mark after it.
fn after_type(tokens: &mut Tokens<'_>) -> Option<u8> {
    let is_name = |token: &Token<'_>| matches!(token, Token::Word(_) | Token::Mark(b':'));
    match tokens.take(MAX_TYPE_TOKENS).map(|(_, token)| token).find(|token| !is_name(token))? {
        Token::Mark(mark) => Some(mark),
        _ => None,
    }
}

fn take(tokens: &mut Tokens<'_>, mark: u8) -> bool {
    let mut ahead = tokens.clone();
    let is_next = ahead.next().is_some_and(|(_, token)| token == Token::Mark(mark));
    if is_next {
        *tokens = ahead;
    }
    is_next
}
