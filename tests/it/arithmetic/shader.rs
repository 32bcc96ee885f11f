//! Runs one of the `operations-*` shaders on given operands, and compares what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use half::f16;

use super::operands::Operands;
use crate::support::{dxlens_with, fixture};

/// As in `operands.hlsli`.
const SLOTS: usize = 32;
const THREADS_PER_GROUP: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Expected {
    Bits(u64),
    /// Any NaN of this many bytes.
    Nan(usize),
    /// Either zero of this many bytes.
    Zero(usize),
    Undefined,
}

macro_rules! from_floats {
    ($($float:ty),*) => {$(
        impl From<$float> for Expected {
            fn from(x: $float) -> Self {
                if x.is_nan() { Self::Nan(size_of::<$float>()) } else { Self::Bits(x.to_bits().into()) }
            }
        }
    )*};
}

from_floats!(f16, f32, f64);

impl Expected {
    fn allows(self, bits: u64) -> bool {
        let value = |bytes| match bytes {
            2 => f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        match self {
            Self::Bits(expected) => bits == expected,
            Self::Nan(bytes) => value(bytes).is_nan(),
            Self::Zero(bytes) => value(bytes) == 0.0,
            Self::Undefined => true,
        }
    }
}

pub fn check(
    shader: &str,
    profiles: &[&str],
    operands: &[Operands],
    expected: impl Fn(Operands) -> Vec<Expected>,
) {
    for profile in profiles {
        let results = run(shader, profile, operands);
        assert_eq!(results.len(), operands.len() * SLOTS);
        let mut first_faults = BTreeMap::new();
        for (&operands, slots) in operands.iter().zip(results.chunks(SLOTS)) {
            for (slot, (expected, &bits)) in expected(operands).into_iter().zip(slots).enumerate() {
                if !expected.allows(bits) {
                    let fault = format!("{operands:x?} gave {bits:x}, not {expected:x?}");
                    first_faults.entry(slot).or_insert(fault);
                }
            }
        }
        assert!(first_faults.is_empty(), "{shader} under {profile}, by slot: {first_faults:#?}");
    }
}

fn run(shader: &str, profile: &str, operands: &[Operands]) -> Vec<u64> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let inputs = folder.path().join("inputs.yaml");
    fs::write(&inputs, pipeline(operands)).expect("the inputs are written");
    let shader = fixture(&format!("arithmetic/operations-{shader}.dxil"));
    let paths = [&inputs, Path::new("--save"), folder.path(), &shader];
    dxlens_with(&format!("run --profile {profile} --inputs"), &paths).exits(0);
    let bytes = fs::read(folder.path().join("Out.bin")).expect("the results are saved");
    bytes.as_chunks().0.iter().map(|&slot| u64::from_le_bytes(slot)).collect()
}

fn pipeline(operands: &[Operands]) -> String {
    let words = operands.iter().flatten().map(|bits| format!("{}, {}", *bits as u32, bits >> 32));
    let data = words.collect::<Vec<_>>().join(", ");
    let (groups, bytes) = (operands.len() / THREADS_PER_GROUP, operands.len() * SLOTS * 8);
    format!(
        "Shaders: [{{ Stage: Compute, Entry: main }}]
DispatchParameters: {{ DispatchGroupCount: [{groups}, 1, 1] }}
Buffers:
  - {{ Name: In, Format: UInt32, Stride: 8, Data: [{data}] }}
  - {{ Name: Out, Format: UInt32, Stride: 8, FillSize: {bytes} }}
DescriptorSets:
  - Resources:
    - {{ Name: In, Kind: StructuredBuffer, DirectXBinding: {{ Register: 0, Space: 0 }} }}
    - {{ Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {{ Register: 0, Space: 0 }} }}
"
    )
}
