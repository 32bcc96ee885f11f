//! Pure arithmetic, lane by lane on scalars and vectors. One row an operation.

use super::{Scalar, Type, Want};

/// How the result's type follows from the first operand's.
#[derive(Clone, Copy)]
enum Yields {
    Operand,
    Bool,
    Lane,
    /// Whoever builds it says.
    Given,
}

macro_rules! math {
    ($($(#[$doc:meta])* $name:ident $arity:literal $want:ident $yields:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Math { $($(#[$doc])* $name,)* }

        impl Math {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$name,)*];
            const RESULT_SIGNS: &[Option<bool>] = &[$(Self::$name.work_out_result_sign(),)*];

            pub fn arity(self) -> usize {
                match self { $(Self::$name => $arity,)* }
            }

            /// The sign that its integer operands must have.
            const fn operand_sign(self) -> Want {
                match self { $(Self::$name => Want::$want,)* }
            }

            const fn yields(self) -> Yields {
                match self { $(Self::$name => Yields::$yields,)* }
            }
        }
    };
}

// name, operands, their sign, result
math! {
    IAdd 2 Result Operand;
    ISub 2 Result Operand;
    IMul 2 Result Operand;
    INeg 1 Signed Operand;
    IAbs 1 Signed Operand;
    /// Also on booleans, as are `Or`, `Xor` and `Not`.
    And 2 Result Operand;
    Or 2 Result Operand;
    Xor 2 Result Operand;
    Not 1 Result Operand;
    /// A shift's count is 32 bits wide, and counts modulo the value's width.
    Shl 2 Result Operand;
    LShr 2 Unsigned Operand;
    AShr 2 Signed Operand;
    SDiv 2 Signed Operand;
    SRem 2 Signed Operand;
    /// All ones for a divisor of zero, as is `URem`.
    UDiv 2 Unsigned Operand;
    URem 2 Unsigned Operand;
    UDivNonzero 2 Unsigned Operand;
    URemNonzero 2 Unsigned Operand;
    SMin 2 Signed Operand;
    SMax 2 Signed Operand;
    UMin 2 Unsigned Operand;
    UMax 2 Unsigned Operand;
    /// The high word of the full product.
    UMulHigh 2 Unsigned Operand;
    SMulHigh 2 Signed Operand;

    /// The two operands must be given one sign, whichever.
    IEq 2 Any Bool;
    INe 2 Any Bool;
    SLt 2 Signed Bool;
    SLe 2 Signed Bool;
    SGt 2 Signed Bool;
    SGe 2 Signed Bool;
    ULt 2 Unsigned Bool;
    ULe 2 Unsigned Bool;
    UGt 2 Unsigned Bool;
    UGe 2 Unsigned Bool;
    All 1 Any Lane;
    Any 1 Any Lane;

    /// These and the bit searches take and give 32 bits; the lifter splits other widths.
    ReverseBits 1 Result Operand;
    CountBits 1 Result Operand;
    FirstTrailingBit 1 Result Operand;
    UFirstLeadingBit 1 Unsigned Operand;
    SFirstLeadingBit 1 Signed Operand;
    /// Counts down from the top bit; all ones where there is no match.
    UFirstBitHigh 1 Unsigned Operand;
    SFirstBitHigh 1 Signed Operand;
    /// (width, offset, value), as in DXIL.
    Ubfe 3 Unsigned Operand;
    Ibfe 3 Signed Operand;
    /// (width, offset, value, replaced), as in DXIL.
    Bfi 4 Unsigned Operand;
    /// (reference, source, accumulator).
    Msad 3 Unsigned Operand;
    Dot4U8 2 Unsigned Operand;
    Dot4I8 2 Unsigned Operand;

    FAdd 2 Any Operand;
    FSub 2 Any Operand;
    FMul 2 Any Operand;
    FDiv 2 Any Operand;
    /// Exact, with the dividend's sign. WGSL's `%` rounds the quotient.
    FRem 2 Any Operand;
    FNeg 1 Any Operand;
    FAbs 1 Any Operand;
    /// Fused, on doubles.
    Fma 3 Any Operand;
    /// One NaN operand yields the other.
    FMin 2 Any Operand;
    FMax 2 Any Operand;
    /// NaN yields 0.
    Saturate 1 Any Operand;
    MinOfNumbers 2 Any Operand;
    MaxOfNumbers 2 Any Operand;
    SaturateNumber 1 Any Operand;
    /// Stays below 1.
    Fract 1 Any Operand;
    Floor 1 Any Operand;
    Ceil 1 Any Operand;
    Trunc 1 Any Operand;
    Round 1 Any Operand;
    Sqrt 1 Any Operand;
    Rsqrt 1 Any Operand;
    Exp2 1 Any Operand;
    Log2 1 Any Operand;
    /// These three are accurate over ±100π, and WGSL's only over ±π.
    Sin 1 Any Operand;
    Cos 1 Any Operand;
    Tan 1 Any Operand;
    Asin 1 Any Operand;
    Acos 1 Any Operand;
    Atan 1 Any Operand;
    Sinh 1 Any Operand;
    Cosh 1 Any Operand;
    Tanh 1 Any Operand;
    Exp 1 Any Operand;
    Log 1 Any Operand;
    /// `exp2(y * log2(x))`.
    Pow 2 Any Operand;
    /// `x + z * (y - x)`. WGSL's `mix` weighs both ends, and cancels badly far outside them.
    Lerp 3 Any Operand;
    /// HLSL's `fmod`, from the fraction of the quotient. Unlike `%`, it never leaves its range.
    FMod 2 Any Operand;
    /// (low, high, x), where the edges may be equal or crossed.
    Smoothstep 3 Any Operand;
    /// (x, low, high): the `FMin` of an `FMax`. Constant bounds of any clamp are in order.
    FClamp 3 Any Operand;
    SClamp 3 Signed Operand;
    UClamp 3 Unsigned Operand;
    /// Of two float vectors.
    Dot 2 Any Lane;

    /// All five are false for a NaN. There is no `!=`, since targets disagree on it.
    FEq 2 Any Bool;
    FLt 2 Any Bool;
    FLe 2 Any Bool;
    FGt 2 Any Bool;
    FGe 2 Any Bool;
    IsNan 1 Any Bool;
    IsInf 1 Any Bool;
    IsFinite 1 Any Bool;
    IsNormal 1 Any Bool;

    /// From a boolean or an integer to an integer of another width, cutting or filling with zeros.
    UResize 1 Unsigned Given;
    /// From an integer to a wider one.
    SResize 1 Signed Given;
    /// A 64-bit integer's halves, and the integer from (low, high).
    LowWord 1 Unsigned Given;
    HighWord 1 Unsigned Given;
    JoinWords 2 Unsigned Given;
    /// Also from a boolean.
    UToF 1 Unsigned Given;
    SToF 1 Signed Given;
    FResize 1 Any Given;
    /// Truncates and saturates; NaN gives 0.
    FToU 1 Any Given;
    FToS 1 Any Given;
    /// The result's sign is part of their meaning.
    FToUInRange 1 Any Given;
    FToSInRange 1 Any Given;
    /// Between a float and an integer of one width.
    Bitcast 1 Any Given;
    /// An `f32` to the bits of a half in a `u32`, rounding toward zero.
    F32ToF16 1 Any Given;
    F16ToF32 1 Unsigned Given;
}

impl Math {
    /// The sign that the operand at `position` must have.
    pub fn want(self, position: usize) -> Want {
        match (self, position) {
            (Self::Shl | Self::LShr | Self::AShr, 1) => Want::Unsigned,
            _ => self.operand_sign(),
        }
    }

    /// The sign of the result, where it is not free to choose.
    pub fn result_is_signed(self) -> Option<bool> {
        Self::RESULT_SIGNS[self as usize]
    }

    const fn work_out_result_sign(self) -> Option<bool> {
        match (self, self.yields(), self.operand_sign()) {
            (Self::FToU | Self::FToUInRange | Self::F32ToF16, ..) => Some(false),
            // naga extends by the sign of the result, not of the operand.
            (Self::UResize, ..) => Some(false),
            (Self::SResize, ..) => Some(true),
            (Self::FToS | Self::FToSInRange | Self::Dot4I8, ..) => Some(true),
            (_, Yields::Operand, Want::Signed) => Some(true),
            (_, Yields::Operand, Want::Unsigned) => Some(false),
            _ => None,
        }
    }

    pub fn is_conversion(self) -> bool {
        matches!(self.yields(), Yields::Given)
    }

    /// The integer comparison that is true where this one is false.
    pub fn opposite(self) -> Option<Self> {
        use Math::*;
        self.partner(&[(IEq, INe), (SLt, SGe), (SGt, SLe), (ULt, UGe), (UGt, ULe)])
    }

    /// The operation that gives the same result with its operands swapped.
    pub fn mirrored(self) -> Option<Self> {
        use Math::*;
        match self {
            IAdd | IMul | And | Or | Xor | SMin | SMax | UMin | UMax | IEq | INe => Some(self),
            FAdd | FMul | FEq => Some(self),
            _ => self.partner(&[
                (SLt, SGt),
                (SLe, SGe),
                (ULt, UGt),
                (ULe, UGe),
                (FLt, FGt),
                (FLe, FGe),
            ]),
        }
    }

    fn partner(self, pairs: &[(Self, Self)]) -> Option<Self> {
        pairs.iter().find_map(|&(x, y)| if self == x { Some(y) } else { (self == y).then_some(x) })
    }

    pub fn is_commutative(self) -> bool {
        self.mirrored() == Some(self)
    }

    /// Whether several of it on scalars can be one on vectors, and read no worse.
    pub fn has_vector_form(self) -> bool {
        use Math::*;
        let is_on_words = matches!(
            self,
            Ubfe | Ibfe
                | Bfi
                | Msad
                | Dot4U8
                | Dot4I8
                | UMulHigh
                | SMulHigh
                | UFirstBitHigh
                | SFirstBitHigh
                | F32ToF16
                | F16ToF32
        );
        !is_on_words && !matches!(self.yields(), Yields::Lane)
    }

    /// `None` for a conversion, whose builder gives the type.
    #[inline]
    pub fn result_type(self, first_operand: Type) -> Option<Type> {
        match self.yields() {
            Yields::Operand => Some(first_operand.with_sign(self.result_is_signed() == Some(true))),
            Yields::Bool => Some(first_operand.with_scalar(Scalar::Bool)),
            Yields::Lane => first_operand.scalar().map(Type::Scalar),
            Yields::Given => None,
        }
    }
}
