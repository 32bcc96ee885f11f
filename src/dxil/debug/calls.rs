//! The inlined calls, as a tree, and which one each instruction belongs to.

use rustc_hash::FxHashMap;

use super::Lines;
use crate::finding::InstructionId;

/// A place in [`InlinedCalls::calls`]. A caller comes before its callees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallIndex(pub u32);

/// One call in the source. An unrolled loop has several copies of its code.
#[derive(Clone, Debug)]
pub struct InlinedCall {
    pub function: String,
    /// `None` for the entry point.
    pub caller: Option<CallIndex>,
    /// Where it is called, such as `light.hlsli:12`.
    pub site: Option<String>,
}

impl InlinedCall {
    /// Without a template's arguments.
    pub fn name(&self) -> &str {
        self.function
            .split_once('<')
            .filter(|it| !it.0.is_empty())
            .map_or(&self.function, |it| it.0)
    }
}

/// Equal for the instructions that one spot of the source became.
pub type Spot = (u32, u32);

#[derive(Clone, Debug, Default)]
pub struct InlinedCalls {
    pub calls: Vec<InlinedCall>,
    /// The innermost call, and the line and column in its function.
    pub places: FxHashMap<InstructionId, (CallIndex, Spot)>,
}

impl InlinedCalls {
    pub(super) fn of(lines: &Lines) -> Self {
        let (mut all, mut known) = (Self::default(), FxHashMap::default());
        let mut placed: Vec<_> = lines.placed().collect();
        placed.sort_unstable();
        for id in placed {
            let mut innermost = None;
            for [outer, frame] in lines.stack(id).array_windows() {
                let caller = innermost.map(|(call, _)| call);
                let call = *known.entry((frame.call, caller)).or_insert_with(|| {
                    let function = lines.function_of(frame).to_owned();
                    let site = outer.location.and_then(|at| lines.name(at));
                    all.calls.push(InlinedCall { function, caller, site });
                    CallIndex(all.calls.len() as u32 - 1)
                });
                innermost = Some((call, (frame.location.map_or(0, |at| at.line), frame.column)));
            }
            all.places.extend(innermost.map(|place| (id, place)));
        }
        all
    }

    pub fn get(&self, call: CallIndex) -> &InlinedCall {
        &self.calls[call.0 as usize]
    }

    /// `call`, then each call around it.
    pub fn chain(&self, call: Option<CallIndex>) -> impl Iterator<Item = CallIndex> {
        std::iter::successors(call, |&call| self.get(call).caller)
    }
}
