//! An expression as HLSL has it, with the type that its compiler gives it.

use super::literal::Style;
use crate::hlsl::types::Types;
use crate::ir::{Origin, Scalar, Type};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    /// It may be a scalar where the IR has a vector of it, or an integer of the other sign.
    pub ty: Type,
    /// False where compilers differ on the sign of its type.
    pub is_sign_known: bool,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Name(String),
    /// The bits of each lane.
    Constant(Vec<u64>, Style),
    Prefix(&'static str, Box<Expr>),
    Cast(String, Box<Expr>),
    Infix(&'static str, Box<[Expr; 2]>),
    Ternary(Box<[Expr; 3]>),
    Call(String, Vec<Expr>),
    /// A vector, from its parts.
    Construct(String, Vec<Expr>),
    Method(Box<Expr>, String, Vec<Expr>),
    Field(Box<Expr>, String),
    Index(Box<[Expr; 2]>),
    /// Only the value of a new variable.
    Braces(Vec<Expr>),
    Transposed(Box<Expr>),
    /// Some rows of one column of a matrix.
    Column(Box<Expr>, u64, Vec<u8>),
}

impl Expr {
    pub fn new(kind: Kind, ty: Type) -> Self {
        Self { kind, ty, is_sign_known: true, origin: Origin::NONE }
    }

    pub fn name(name: impl Into<String>, ty: Type) -> Self {
        Self::new(Kind::Name(name.into()), ty)
    }

    pub fn constant(scalar: Scalar, bits: u64) -> Self {
        Self::new(Kind::Constant(vec![bits], Style::Plain), Type::Scalar(scalar))
    }

    pub fn call(name: impl Into<String>, args: Vec<Self>, ty: Type) -> Self {
        Self::new(Kind::Call(name.into(), args), ty)
    }

    pub fn infix(symbol: &'static str, operands: [Self; 2], ty: Type) -> Self {
        Self::new(Kind::Infix(symbol, operands.into()), ty)
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind, Kind::Constant(..))
    }

    /// The bits of a scalar constant.
    pub fn bits(&self) -> Option<u64> {
        match &self.kind {
            Kind::Constant(bits, _) if let [only] = bits[..] => Some(only),
            _ => None,
        }
    }

    pub fn scalar(&self) -> Scalar {
        self.ty.scalar().unwrap_or(Scalar::U32)
    }

    pub fn styled(mut self, style: Style) -> Self {
        if let Kind::Constant(_, own) = &mut self.kind {
            *own = style;
        }
        self
    }

    /// With a type of its own, even if it is a literal.
    pub fn typed(self) -> Self {
        self.styled(Style::Typed)
    }

    /// Where HLSL converts anyway, only a constant needs the sign, to be spelled well.
    pub fn read_as(self, ty: Type) -> Self {
        if self.is_constant() {
            Self { ty: self.ty.with_sign(ty.is_signed()), ..self }
        } else {
            self
        }
    }

    pub fn signed(self, is_signed: bool, types: &Types) -> Self {
        let ty = self.ty.with_sign(is_signed);
        match () {
            () if self.is_constant() => Self { ty, ..self },
            () if !ty.is_integer() || ty == self.ty && self.is_sign_known => self,
            () => {
                let to = self.scalar().with_sign(is_signed);
                self.converted(to, types)
            }
        }
    }

    pub fn converted(self, to: Scalar, types: &Types) -> Self {
        let ty = self.ty.with_scalar(to);
        Self::call(types.vector(to, ty.lanes()), vec![self], ty)
    }

    /// A scalar, repeated.
    pub fn widened(self, lanes: usize) -> Self {
        let ty = Type::of(self.scalar(), lanes);
        match self.kind {
            _ if lanes == 1 || !matches!(self.ty, Type::Scalar(_)) => self,
            Kind::Constant(bits, style) => {
                Self { kind: Kind::Constant(bits.repeat(lanes), style), ty, ..self }
            }
            _ => self.swizzled(&[0; 4][..lanes.min(4)]),
        }
    }

    pub fn swizzled(self, lanes: &[u8]) -> Self {
        let (ty, is_sign_known) = (Type::of(self.scalar(), lanes.len()), self.is_sign_known);
        let letters = |of: &[u8]| -> String {
            lanes
                .iter()
                .filter_map(|&it| of.get(usize::from(it)))
                .map(|&it| char::from(it))
                .collect()
        };
        let kind = match self.kind {
            Kind::Column(matrix, column, rows) => Kind::Column(
                matrix,
                column,
                lanes.iter().filter_map(|&it| rows.get(usize::from(it)).copied()).collect(),
            ),
            _ if let [lane] = *lanes
                && self.is_some_column() =>
            {
                return self.indexed(Self::constant(Scalar::U32, lane.into()), ty);
            }
            // `v.y`, repeated.
            Kind::Field(base, field)
                if matches!((base.ty, self.ty), (Type::Vector(..), Type::Scalar(_))) =>
            {
                Kind::Field(base, letters(field.as_bytes()))
            }
            _ => Kind::Field(self.into(), letters(b"xyzw")),
        };
        Self { is_sign_known, ..Self::new(kind, ty) }
    }

    fn is_some_column(&self) -> bool {
        matches!(&self.kind, Kind::Index(pair) if matches!(pair[0].kind, Kind::Transposed(_)))
    }

    pub fn indexed(self, index: Self, ty: Type) -> Self {
        let is_some_column = self.is_some_column();
        let kind = match (self.kind, index.bits()) {
            (Kind::Transposed(matrix), Some(column)) => {
                Kind::Column(matrix, column, (0..ty.lanes() as u8).collect())
            }
            (Kind::Index(pair), _) if is_some_column => {
                let [transposed, column] = *pair;
                let row =
                    Self::new(Kind::Index([transposed.transposed(), index].into()), Type::Void);
                Kind::Index([row, column].into())
            }
            (kind, Some(lane @ ..4)) if matches!(self.ty, Type::Vector(..)) => {
                return Self { kind, ..self }.swizzled(&[lane as u8]);
            }
            (Kind::Column(matrix, column, _), None) => {
                let row = Self::new(Kind::Index([*matrix, index].into()), Type::Void);
                Kind::Index([row, Self::constant(Scalar::U32, column)].into())
            }
            (kind, _) => Kind::Index([Self { kind, ..self }, index].into()),
        };
        Self::new(kind, ty)
    }

    pub fn transposed(self) -> Self {
        match self.kind {
            Kind::Transposed(matrix) => *matrix,
            _ => Self::new(Kind::Transposed(self.into()), Type::Void),
        }
    }

    /// The opposite of a boolean.
    pub fn negated(self) -> Self {
        const OPPOSITES: [(&str, &str); 3] = [("==", "!="), ("<", ">="), (">", "<=")];
        let opposite = |symbol| {
            OPPOSITES
                .iter()
                .find_map(|&(a, b)| if symbol == a { Some(b) } else { (symbol == b).then_some(a) })
        };
        match self.kind {
            Kind::Prefix("!", inner) => *inner,
            // A NaN fails both `<` and `>=`.
            Kind::Infix(symbol, pair)
                if let Some(other) = opposite(symbol)
                    && (!pair[0].ty.is_float() || matches!(symbol, "==" | "!=")) =>
            {
                Self { kind: Kind::Infix(other, pair), ..self }
            }
            _ => {
                let ty = self.ty;
                Self::new(Kind::Prefix("!", self.into()), ty)
            }
        }
    }
}

impl Expr {
    /// False where that is not plain to see.
    pub fn is_same_place(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Name(a), Kind::Name(b)) => a == b,
            (Kind::Constant(a, _), Kind::Constant(b, _)) => a == b,
            (Kind::Field(a, x), Kind::Field(b, y)) => x == y && a.is_same_place(b),
            (Kind::Index(a), Kind::Index(b)) => {
                a[0].is_same_place(&b[0]) && a[1].is_same_place(&b[1])
            }
            _ => false,
        }
    }
}
