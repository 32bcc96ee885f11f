//! One DXIL function's control flow, as blocks, as a tree, and as regions that fold.

use std::collections::BTreeMap;

use super::Shader;
use super::outline::Outline;
use super::regions::{Construct, RegionId, Regions};
use crate::app::look::counted;
use crate::app::selection::Run;
use crate::bitcode::{BlockId, Body, FunctionId, InstKind, Module};
use crate::dxil::{DxOp, Effect, Family, dx_call};
use crate::structure::{self, ArgumentClass, BlockIndex, Exit, Graph};

pub struct Flow {
    pub function: FunctionId,
    pub blocks: Vec<FlowBlock>,
    pub regions: Regions,
    pub outline: Outline,
}

/// How often each telling op occurs, by its rank and its name.
type Notable = BTreeMap<(u8, &'static str), usize>;

pub struct FlowBlock {
    pub name: String,
    pub run: Run,
    notable: Notable,
    /// In the order of the structurer's slots.
    pub successors: Vec<usize>,
    /// The value that its branch or switch tests.
    pub condition: String,
    /// One for each successor of a branch or a switch.
    pub labels: Vec<String>,
}

impl FlowBlock {
    pub fn summary(&self) -> String {
        let count = counted(self.run.indices.len(), "instruction");
        if self.notable.is_empty() { count } else { format!("{count}: {}", spell(&self.notable)) }
    }
}

impl Flow {
    /// `None` for a function without a body.
    pub fn new(shader: &Shader, function: FunctionId) -> Option<Self> {
        let module = shader.document.module();
        let body = module.functions.get(function.index())?.body.as_ref()?;
        let graph = graph(module, body);
        let block = |id: BlockId| block(shader, function, body, id, &graph.blocks[id.index()].exit);
        let blocks: Vec<_> = body.block_ids().map(block).collect();
        let outline = Outline::new(&structure::structure(&graph), &blocks);
        let regions = Regions::new(&outline.rows, blocks.len());
        Some(Self { function, blocks, regions, outline })
    }

    /// The most telling ops of some blocks, such as "Sample ×2, Discard"; empty for arithmetic.
    pub fn notable(&self, blocks: &[usize]) -> String {
        let mut all = Notable::new();
        for (&op, count) in blocks.iter().flat_map(|&block| &self.blocks[block].notable) {
            *all.entry(op).or_default() += count;
        }
        spell(&all)
    }

    /// It is named after its first block.
    pub fn region_title(&self, id: RegionId) -> String {
        let first = &self.blocks[self.regions.blocks(id)[0]].name;
        match self.regions[id].construct {
            Construct::Loop => format!("loop {first}"),
            Construct::If => format!("if {first}"),
            Construct::Switch => format!("switch {first}"),
            Construct::Run => format!("from {first}"),
        }
    }

    pub fn block_of(&self, instruction: u32) -> usize {
        self.blocks.partition_point(|block| block.run.indices.end <= instruction)
    }
}

fn block(
    shader: &Shader,
    function: FunctionId,
    body: &Body,
    id: BlockId,
    exit: &Exit,
) -> FlowBlock {
    let (module, listing) = (shader.document.module(), shader.document.listing());
    let terminator = &body[body[id].terminator()].kind;
    let labels = match terminator {
        InstKind::CondBranch { .. } => vec!["true".to_owned(), "false".to_owned()],
        InstKind::Switch { cases, .. } => {
            cases.iter().map(|(value, _)| value.to_string()).chain(["default".to_owned()]).collect()
        }
        _ => Vec::new(),
    };
    let tested = terminator.operands().next();
    FlowBlock {
        name: listing.block_name(function, id).unwrap_or_default().to_owned(),
        run: Run { function: function.0, indices: body[id].range.clone() },
        notable: notable(module, body, id),
        successors: exit.edges().map(|edge| edge.target.index()).collect(),
        condition: tested
            .and_then(|v| super::spell(module, listing, function, v))
            .unwrap_or_default(),
        labels,
    }
}

fn notable(module: &Module, body: &Body, id: BlockId) -> Notable {
    let mut counts = Notable::new();
    for inst in body[id].insts().map(|inst| &body[inst].kind) {
        let ranked = match (inst, dx_call(module, inst)) {
            (_, Some(Ok((op, _)))) => match (op.effect(), op.family()) {
                _ if matches!(op, DxOp::CBufferLoad | DxOp::CBufferLoadLegacy) => continue,
                (Effect::Barrier | Effect::Convergent, _) => (0, op.name()),
                (Effect::Write, _) | (_, Family::Sampling) => (1, op.name()),
                (Effect::Read, Family::Resource) => (2, op.name()),
                _ => continue,
            },
            (InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. }, _) => (1, "atomic"),
            (InstKind::Store { .. }, _) => (2, "store"),
            (InstKind::Return { .. }, _) => (3, "return"),
            _ => continue,
        };
        *counts.entry(ranked).or_default() += 1;
    }
    counts
}

fn spell(counts: &Notable) -> String {
    let spell = |(&(_, name), &count): (&(u8, &str), &usize)| match count {
        1 => name.to_owned(),
        _ => format!("{name} ×{count}"),
    };
    counts.iter().take(3).map(spell).collect::<Vec<_>>().join(", ")
}

/// The structurer's input. No block is marked `expression_only`, so each keeps its own row.
fn graph(module: &Module, body: &Body) -> Graph {
    let block = |id: BlockId| {
        // Each block's edges are their own class where phis tell them apart.
        let edge = |target: BlockId| {
            let first = body[target].insts().next().map(|inst| &body[inst].kind);
            let has_phis = matches!(first, Some(InstKind::Phi { .. }));
            let arguments = if has_phis { ArgumentClass(id.0 + 1) } else { ArgumentClass::NONE };
            structure::Edge { target: BlockIndex(target.0), arguments }
        };
        let exit = match &body[body[id].terminator()].kind {
            InstKind::Branch { target } => Exit::Jump(edge(*target)),
            InstKind::CondBranch { if_true, if_false, .. } => {
                Exit::Branch { then: edge(*if_true), otherwise: edge(*if_false) }
            }
            InstKind::Switch { default, cases, .. } => {
                let cases = cases.iter().map(|&(_, target)| edge(target)).collect();
                Exit::Switch { cases, default: edge(*default) }
            }
            _ => Exit::Leave,
        };
        let mut ops = body[id].insts().filter_map(|inst| dx_call(module, &body[inst].kind)?.ok());
        let movable =
            !ops.any(|(op, _)| matches!(op.effect(), Effect::Convergent | Effect::Barrier));
        structure::Block { exit, expression_only: false, movable }
    };
    Graph { blocks: body.block_ids().map(block).collect() }
}
