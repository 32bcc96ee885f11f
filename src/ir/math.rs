//! Pure arithmetic, lane by lane on scalars and vectors. One row an operation.

use super::{Scalar, Type, Want};

/// How WGSL writes an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Infix(&'static str),
    Prefix(&'static str),
    Function(&'static str),
    /// `T(x)`, where `T` is the result's type.
    Construct,
    /// `bitcast<T>(x)`.
    Bitcast,
    /// WGSL has nothing with this meaning; a pass must replace it.
    Guarded,
}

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
    ($($(#[$doc:meta])* $name:ident $arity:literal $want:ident $yields:ident $spelling:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Math { $($(#[$doc])* $name,)* }

        impl Math {
            const RESULT_SIGNS: &[Option<bool>] = &[$(Self::$name.work_out_result_sign(),)*];

            pub fn arity(self) -> usize {
                match self { $(Self::$name => $arity,)* }
            }

            /// The sign that its integer operands must have in WGSL.
            const fn operand_sign(self) -> Want {
                match self { $(Self::$name => Want::$want,)* }
            }

            const fn yields(self) -> Yields {
                match self { $(Self::$name => Yields::$yields,)* }
            }

            #[inline]
            pub fn spelling(self) -> Spelling {
                use Spelling::*;
                const SPELLINGS: &[Spelling] = &[$($spelling,)*];
                SPELLINGS[self as usize]
            }
        }
    };
}

// name, operands, their sign, result, spelling
math! {
    IAdd 2 Result Operand Infix("+");
    ISub 2 Result Operand Infix("-");
    IMul 2 Result Operand Infix("*");
    INeg 1 Signed Operand Prefix("-");
    IAbs 1 Signed Operand Function("abs");
    /// Also on booleans, as are `Or`, `Xor` and `Not`.
    And 2 Result Operand Infix("&");
    Or 2 Result Operand Infix("|");
    Xor 2 Result Operand Infix("^");
    Not 1 Result Operand Prefix("~");
    /// A shift's count is 32 bits wide, and counts modulo the value's width.
    Shl 2 Result Operand Infix("<<");
    LShr 2 Unsigned Operand Infix(">>");
    AShr 2 Signed Operand Infix(">>");
    SDiv 2 Signed Operand Infix("/");
    SRem 2 Signed Operand Infix("%");
    /// All ones for a divisor of zero, as is `URem`.
    UDiv 2 Unsigned Operand Guarded;
    URem 2 Unsigned Operand Guarded;
    UDivNonzero 2 Unsigned Operand Infix("/");
    URemNonzero 2 Unsigned Operand Infix("%");
    SMin 2 Signed Operand Function("min");
    SMax 2 Signed Operand Function("max");
    UMin 2 Unsigned Operand Function("min");
    UMax 2 Unsigned Operand Function("max");
    /// The high word of the full product.
    UMulHigh 2 Unsigned Operand Guarded;
    SMulHigh 2 Signed Operand Guarded;

    /// The two operands must be given one sign, whichever.
    IEq 2 Any Bool Infix("==");
    INe 2 Any Bool Infix("!=");
    SLt 2 Signed Bool Infix("<");
    SLe 2 Signed Bool Infix("<=");
    SGt 2 Signed Bool Infix(">");
    SGe 2 Signed Bool Infix(">=");
    ULt 2 Unsigned Bool Infix("<");
    ULe 2 Unsigned Bool Infix("<=");
    UGt 2 Unsigned Bool Infix(">");
    UGe 2 Unsigned Bool Infix(">=");
    All 1 Any Lane Function("all");
    Any 1 Any Lane Function("any");

    /// These and the bit searches take and give 32 bits; the lifter splits other widths.
    ReverseBits 1 Result Operand Function("reverseBits");
    CountBits 1 Result Operand Function("countOneBits");
    FirstTrailingBit 1 Result Operand Function("firstTrailingBit");
    UFirstLeadingBit 1 Unsigned Operand Function("firstLeadingBit");
    SFirstLeadingBit 1 Signed Operand Function("firstLeadingBit");
    /// Counts down from the top bit; all ones where there is no match.
    UFirstBitHigh 1 Unsigned Operand Guarded;
    SFirstBitHigh 1 Signed Operand Guarded;
    /// (width, offset, value), as in DXIL.
    Ubfe 3 Unsigned Operand Guarded;
    Ibfe 3 Signed Operand Guarded;
    /// (width, offset, value, replaced), as in DXIL.
    Bfi 4 Unsigned Operand Guarded;
    /// (reference, source, accumulator).
    Msad 3 Unsigned Operand Guarded;
    Dot4U8 2 Unsigned Operand Guarded;
    Dot4I8 2 Unsigned Operand Guarded;

    FAdd 2 Any Operand Infix("+");
    FSub 2 Any Operand Infix("-");
    FMul 2 Any Operand Infix("*");
    FDiv 2 Any Operand Infix("/");
    /// Exact, with the dividend's sign. WGSL's `%` rounds the quotient.
    FRem 2 Any Operand Guarded;
    FNeg 1 Any Operand Prefix("-");
    FAbs 1 Any Operand Function("abs");
    /// Fused, on doubles.
    Fma 3 Any Operand Guarded;
    /// One NaN operand yields the other.
    FMin 2 Any Operand Guarded;
    FMax 2 Any Operand Guarded;
    /// NaN yields 0.
    Saturate 1 Any Operand Guarded;
    MinOfNumbers 2 Any Operand Function("min");
    MaxOfNumbers 2 Any Operand Function("max");
    SaturateNumber 1 Any Operand Function("saturate");
    /// Stays below 1.
    Fract 1 Any Operand Guarded;
    Floor 1 Any Operand Function("floor");
    Ceil 1 Any Operand Function("ceil");
    Trunc 1 Any Operand Function("trunc");
    Round 1 Any Operand Function("round");
    Sqrt 1 Any Operand Function("sqrt");
    Rsqrt 1 Any Operand Function("inverseSqrt");
    Exp2 1 Any Operand Function("exp2");
    Log2 1 Any Operand Function("log2");
    /// These three are accurate over ±100π, and WGSL's only over ±π.
    Sin 1 Any Operand Guarded;
    Cos 1 Any Operand Guarded;
    Tan 1 Any Operand Guarded;
    Asin 1 Any Operand Function("asin");
    Acos 1 Any Operand Function("acos");
    Atan 1 Any Operand Function("atan");
    Sinh 1 Any Operand Function("sinh");
    Cosh 1 Any Operand Function("cosh");
    Tanh 1 Any Operand Guarded;
    Exp 1 Any Operand Function("exp");
    Log 1 Any Operand Function("log");
    /// `exp2(y * log2(x))`.
    Pow 2 Any Operand Function("pow");
    /// `x + z * (y - x)`. WGSL's `mix` weighs both ends, and cancels badly far outside them.
    Lerp 3 Any Operand Guarded;
    /// HLSL's `fmod`, from the fraction of the quotient. Unlike `%`, it never leaves its range.
    FMod 2 Any Operand Guarded;
    /// (low, high, x), where the edges may be equal or crossed.
    Smoothstep 3 Any Operand Guarded;
    /// (x, low, high): the `FMin` of an `FMax`. Constant bounds of any clamp are in order.
    FClamp 3 Any Operand Guarded;
    SClamp 3 Signed Operand Function("clamp");
    UClamp 3 Unsigned Operand Function("clamp");
    /// Of two float vectors.
    Dot 2 Any Lane Function("dot");

    /// All five are false for a NaN. There is no `!=`, since targets disagree on it.
    FEq 2 Any Bool Infix("==");
    FLt 2 Any Bool Infix("<");
    FLe 2 Any Bool Infix("<=");
    FGt 2 Any Bool Infix(">");
    FGe 2 Any Bool Infix(">=");
    IsNan 1 Any Bool Guarded;
    IsInf 1 Any Bool Guarded;
    IsFinite 1 Any Bool Guarded;
    IsNormal 1 Any Bool Guarded;

    /// From a boolean or an integer to an integer of another width, cutting or filling with zeros.
    UResize 1 Unsigned Given Construct;
    /// From an integer to a wider one.
    SResize 1 Signed Given Construct;
    /// A 64-bit integer's halves, and the integer from (low, high).
    LowWord 1 Unsigned Given Guarded;
    HighWord 1 Unsigned Given Guarded;
    JoinWords 2 Unsigned Given Guarded;
    /// Also from a boolean.
    UToF 1 Unsigned Given Construct;
    SToF 1 Signed Given Construct;
    FResize 1 Any Given Construct;
    /// Truncates and saturates; NaN gives 0.
    FToU 1 Any Given Guarded;
    FToS 1 Any Given Guarded;
    /// The result's sign is part of their meaning.
    FToUInRange 1 Any Given Construct;
    FToSInRange 1 Any Given Construct;
    /// Between a float and an integer of one width.
    Bitcast 1 Any Given Bitcast;
    /// An `f32` to the bits of a half in a `u32`, rounding toward zero.
    F32ToF16 1 Any Given Guarded;
    F16ToF32 1 Unsigned Given Guarded;
}

impl Math {
    /// The sign that the operand at `position` must have in WGSL.
    pub fn want(self, position: usize) -> Want {
        match (self, position) {
            (Self::Shl | Self::LShr | Self::AShr, 1) => Want::Unsigned,
            _ => self.operand_sign(),
        }
    }

    /// The sign of the result in WGSL, where it is not free to choose.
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
