//! Marks on instructions that no run of the interpreter shows, but that a GPU obeys.

use std::collections::BTreeSet;

use crate::bitcode::{Body, Flags, InstId, InstKind, Module};
use crate::dxil::{DxOp, dx_call};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    NonUniform,
    Precise,
    PreciseMad,
}

pub struct Marks(BTreeSet<Mark>);

impl Marks {
    pub fn of<'a>(module: &Module, bodies: impl Iterator<Item = &'a Body>) -> Self {
        let in_body = |body: &'a Body| {
            (0..body.insts.len() as u32).filter_map(move |it| mark_of(module, body, InstId(it)))
        };
        Self(bodies.flat_map(in_body).collect())
    }

    pub fn lost_in<'s>(&'s self, second: &'s Self) -> impl Iterator<Item = String> + 's {
        self.0.difference(&second.0).map(|mark| {
            let what = match mark {
                Mark::NonUniform => "NonUniformResourceIndex",
                Mark::Precise => "precise arithmetic",
                Mark::PreciseMad => "a precise mad",
            };
            format!("only the first shader has {what}, which can matter on a GPU")
        })
    }
}

fn mark_of(module: &Module, body: &Body, id: InstId) -> Option<Mark> {
    let has = |name| module.metadata_kind(name).is_some_and(|it| body.attachment(id, it).is_some());
    let varies = |index, flag| {
        let is_set = module.const_int(flag).is_some_and(|it| it != 0);
        (is_set && module.const_int(index).is_none()).then_some(Mark::NonUniform)
    };
    match (&body[id].kind, dx_call(module, &body[id].kind).and_then(Result::ok)) {
        (InstKind::Binary { flags, .. }, _) => {
            let is_float = module.scalar_type(body[id].ty).is_float();
            (is_float && !flags.contains(Flags::FAST)).then_some(Mark::Precise)
        }
        (_, Some((DxOp::FMad, _))) => has("dx.precise").then_some(Mark::PreciseMad),
        (_, Some((DxOp::CreateHandle | DxOp::CreateHandleFromBinding, &[.., index, flag])))
        | (_, Some((DxOp::CreateHandleFromHeap, &[.., index, _, flag]))) => varies(index, flag),
        _ => has("dx.nonuniform").then_some(Mark::NonUniform),
    }
}
