//! WGSL's operators, and where its grammar demands parentheses.

use crate::ir::{Math, Type};
use crate::wgsl::spelling::Spelling;

/// The grammar's kinds of expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Primary,
    Unary,
    Product,
    Sum,
    Shift,
    Comparison,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
}

/// Where an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Free,
    /// Before `.` or `[`, or after a prefix operator.
    Tight,
    Left(Form),
    Right(Form),
    /// Before an argument whose `>` would make a `<` here look like the start of a template list.
    BeforeGreater,
}

impl Form {
    #[inline]
    pub fn of(symbol: &str) -> Self {
        match symbol.as_bytes() {
            [b'*' | b'/' | b'%'] => Self::Product,
            [b'+' | b'-'] => Self::Sum,
            [b'&'] => Self::BitAnd,
            [b'|'] => Self::BitOr,
            [b'^'] => Self::BitXor,
            b"<<" | b">>" => Self::Shift,
            b"&&" => Self::And,
            b"||" => Self::Or,
            _ => Self::Comparison,
        }
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Product | Self::Sum)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor)
    }

    pub fn may_hold_angle_bracket(self) -> bool {
        matches!(self, Self::Shift | Self::Comparison | Self::And | Self::Or)
    }

    #[inline]
    pub fn needs_parentheses(self, position: Position) -> bool {
        match position {
            Position::Free => false,
            Position::Tight => self != Self::Primary,
            Position::BeforeGreater => self.may_hold_angle_bracket() && self != Self::Shift,
            Position::Left(outer) if outer == self => {
                matches!(self, Self::Shift | Self::Comparison)
            }
            Position::Left(outer) | Position::Right(outer) => match outer {
                Self::Sum => self > Self::Product,
                Self::Comparison => self > Self::Sum,
                Self::And | Self::Or => self > Self::Comparison,
                _ => self > Self::Unary,
            },
        }
    }
}

/// As `Math::spelling`, with the operators that booleans take.
#[inline]
pub fn spelling(math: Math, ty: Type) -> Spelling {
    match math {
        Math::And if ty == Type::BOOL => Spelling::Infix("&&"),
        Math::Or if ty == Type::BOOL => Spelling::Infix("||"),
        Math::Xor if !ty.is_integer() => Spelling::Infix("!="),
        Math::Not if !ty.is_integer() => Spelling::Prefix("!"),
        _ => math.spelling(),
    }
}
