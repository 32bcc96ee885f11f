//! Finds the barriers and fences that only some threads of a group may reach.
//!
//! This asks what is so in fact, whatever WGSL can prove: threads meet again where their paths do.
//!
//! Needs: waves and variables lowered, and scalars not yet gathered into vectors.

mod early_returns;
mod reloads;
mod split;
mod unconditional;

use rustc_hash::FxHashMap;

use crate::finding::{Code, Finding};
use crate::ir::uniformity::{Node, PostDominators, Rule, Taint, Traits, traits_of_callees};
use crate::ir::*;
use crate::profile::Dialect;
use crate::wgsl::Context;
use crate::wgsl::lower::barriers::Barrier;
use split::Split;

/// The first of each kind of node that a function has.
#[derive(Clone, Copy)]
struct Nodes {
    values: Node,
    /// Indexed by block: some threads may run it without the others.
    blocks: Node,
    /// Indexed by block: some threads may leave it by an edge without the others.
    exits: Node,
    result: Node,
}

impl Nodes {
    fn value(self, value: Value) -> Node {
        self.values.plus(value.index())
    }
}

/// How far the shader is trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    /// Direct3D demands that the group agrees before a barrier. So shared memory holds one value for
    /// all, and waves agree with each other.
    Barrier,
    /// Before a fence threads may race, and agree only on the branches that decide a barrier.
    Fence,
}

struct Graph<'a> {
    module: &'a Module,
    question: Question,
    traits: &'a [Traits],
    group: [u32; 3],
    taint: Taint,
    globals: Node,
    functions: Vec<Nodes>,
    barriers: Vec<(Node, Origin)>,
}

/// Needs: barriers lowered. Leaves: where a branch decides a barrier, a mark on each branch that the
/// whole group takes alike.
pub fn check(module: &mut Module, cx: &mut Context<'_>) {
    let Some(group) = cx.interface.workgroup_size else { return };
    if !module.may_call_under(&[Rule::Barrier]) {
        return;
    }
    if group == [1; 3] {
        return mark_uniform(module, |_, _| true);
    }
    let doubtful = unconditional::other_calls(module);
    if doubtful.is_empty() {
        return;
    }
    let traits = &traits_of_callees(module);
    if !doubtful.iter().any(|id| traits[id.index()].is_under(Rule::Barrier)) {
        return;
    }
    let mut graph = Graph::spread(module, traits, group, Question::Barrier);
    if graph.has_split_barrier() && cx.options.emulation {
        if let Some((masked, origin)) = early_returns::keep_alive(module, traits, group) {
            *module = masked;
            let message =
                "threads that return here stay for the barriers, with their effects masked";
            cx.findings.report(Code::KeptAlive, module.origins.site(origin), message);
        }
        graph = Graph::spread(module, traits, group, Question::Barrier);
    }
    let code = match cx.options.dialect() {
        Dialect::Standard => Code::DivergentBarrier,
        Dialect::Naga => Code::UndefinedBarrier,
    };
    for &(block, origin) in &graph.barriers {
        if let Some(branch) = graph.taint.blame(block) {
            let message = "only some threads of the group may reach this barrier";
            let mut finding = Finding::new(code, module.origins.site(origin), message);
            let reason = "this branch depends on the thread".to_owned();
            finding.related.push((module.origins.site(branch), reason));
            cx.findings.push(finding);
        }
    }
    let Graph { taint, functions, .. } = graph;
    mark_uniform(module, |id, block| taint.blame(functions[id].exits.plus(block)).is_none());
}

fn mark_uniform(module: &mut Module, is_uniform: impl Fn(usize, usize) -> bool) {
    for (id, function) in module.functions.iter_mut().enumerate() {
        for (at, block) in function.blocks.iter_mut().enumerate() {
            block.is_uniform_branch = is_uniform(id, at);
        }
    }
}

/// Indexed by function and block, whether the whole group surely runs it together. Needs: barriers not yet
/// lowered.
pub fn uniform_blocks(module: &Module, cx: &Context<'_>) -> Vec<Vec<bool>> {
    let (traits, group) = (traits_of_callees(module), cx.interface.workgroup_size);
    let graph = Graph::spread(module, &traits, group.unwrap_or_default(), Question::Fence);
    let of_function = |(function, nodes): (&Function, &Nodes)| {
        let is_split = |at| graph.taint.blame(nodes.blocks.plus(at)).is_some();
        (0..function.blocks.len()).map(|at| group == Some([1; 3]) || !is_split(at)).collect()
    };
    module.functions.iter().zip(&graph.functions).map(of_function).collect()
}

/// Indexed by block, whether its branch decides a barrier that waits and is not yet lowered.
fn deciding_a_wait(function: &Function) -> Vec<bool> {
    let waits = |&value: &Value| Barrier::read(function, &function[value]).is_some_and(|b| b.waits);
    let waiting = function.block_ids().filter(|&block| function[block].insts.iter().any(waits));
    PostDominators::of(function).deciding(waiting)
}

/// Needs: barriers not yet lowered.
pub fn has_conditional_barrier(function: &Function) -> bool {
    function.blocks.len() > 1 && deciding_a_wait(function).contains(&true)
}

impl<'a> Graph<'a> {
    fn has_split_barrier(&self) -> bool {
        self.barriers.iter().any(|&(block, _)| self.taint.blame(block).is_some())
    }

    fn spread(
        module: &'a Module,
        traits: &'a [Traits],
        group: [u32; 3],
        question: Question,
    ) -> Self {
        let mut taint = Taint::default();
        let globals = taint.add(module.globals.len());
        let functions = module.functions.iter().map(|function| Nodes {
            values: taint.add(function.values.len()),
            blocks: taint.add(function.blocks.len()),
            exits: taint.add(function.blocks.len()),
            result: taint.add(1),
        });
        let functions: Vec<_> = functions.collect();
        let mut splits: Vec<_> = module.functions.iter().zip(&functions).map(Split::new).collect();
        let mut graph = Self {
            module,
            question,
            traits,
            group,
            taint,
            globals,
            functions,
            barriers: Vec::new(),
        };
        for (id, split) in (0..).map(FunctionId).zip(&mut splits) {
            split.reads = graph.function(id);
        }
        graph.taint.spread(|node, next| {
            let at = splits.partition_point(|split| node.after(split.nodes.exits).is_some());
            if let Some(split) = splits[..at].last_mut() {
                split.follow(node, next);
            }
        });
        graph
    }

    /// Gives the parameters whose value does not depend on the edge that was taken.
    fn function(&mut self, id: FunctionId) -> FxHashMap<Value, Value> {
        let (function, nodes) = (&self.module[id], self.functions[id.index()]);
        let called = nodes.blocks;
        let (reads, is_agreed) = match self.question {
            Question::Barrier => (reloads::merged_reads(self.module, function), Vec::new()),
            Question::Fence => (FxHashMap::default(), deciding_a_wait(function)),
        };
        for (&param, &index) in &reads {
            self.taint.link(nodes.value(index), nodes.value(param));
        }
        for block in function.block_ids() {
            let [runs, exit] = [nodes.blocks, nodes.exits].map(|first| first.plus(block.index()));
            let Block { params, insts, terminator, origin, .. } = &function[block];
            self.taint.link(called, runs);
            for &param in params {
                let is_input = id == Module::ENTRY && block == BlockId::ENTRY;
                let differs = is_input && !function.is_uniform_input(param);
                self.taint.link(if differs { Taint::SOURCE } else { runs }, nodes.value(param));
            }
            insts.iter().for_each(|&value| self.instruction(function, nodes, runs, value));
            let operand = nodes.value(terminator.operand());
            let decision = self.taint.branch(operand, *origin);
            self.taint.link(runs, exit);
            if is_agreed.get(block.index()) != Some(&true) {
                self.taint.link(decision, exit);
            }
            if let Terminator::Return(_) = terminator {
                self.taint.link(exit, nodes.result);
            }
            for edge in terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function[edge.target].params) {
                    if !reads.contains_key(&param) {
                        self.taint.link(nodes.value(arg), nodes.value(param));
                    }
                }
            }
        }
        reads
    }

    fn instruction(&mut self, function: &Function, nodes: Nodes, runs: Node, value: Value) {
        let (inst, node) = (&function[value], nodes.value(value));
        if self.is_id_along_one_thread(function, inst) {
            return;
        }
        inst.args.iter().for_each(|&arg| self.taint.link(nodes.value(arg), node));
        if self.module.effect(inst.op) != Effect::Pure {
            self.taint.link(runs, node);
            let global = function
                .root_global(inst.arg(0))
                .filter(|_| matches!(inst.op, Op::Load | Op::Store));
            if self.question == Question::Fence && !global.is_some_and(|id| self.is_own(id)) {
                self.taint.link(Taint::SOURCE, node);
            }
        }
        match inst.op {
            Op::Load | Op::Store => self.access(function.root_global(inst.arg(0)), inst.op, node),
            Op::Call(id) => {
                let traits = &self.traits[id.index()];
                let pointers = inst.args.iter().filter(|&&arg| function[arg].op == Op::AddressOf);
                let passed = pointers.filter_map(|&pointer| function.root_global(pointer));
                for global in passed.chain(traits.globals.iter().copied()) {
                    self.access(Some(global), Op::Load, node);
                    if self.module[id].effect == Effect::Write {
                        self.access(Some(global), Op::Store, node);
                    }
                }
                if traits.tells_threads_apart {
                    self.taint.link(Taint::SOURCE, node);
                }
                if let CalleeBody::Function(callee) = self.module[id].body {
                    let inside = self.functions[callee.index()];
                    let params = &self.module[callee][BlockId::ENTRY].params;
                    for (&arg, &param) in inst.args.iter().zip(params) {
                        self.taint.link(nodes.value(arg), inside.value(param));
                    }
                    self.taint.link(runs, inside.blocks);
                    self.taint.link(inside.result, node);
                } else if traits.is_under(Rule::Barrier) {
                    self.barriers.push((runs, inst.origin));
                }
            }
            _ => {}
        }
    }

    fn is_own(&self, id: GlobalId) -> bool {
        matches!(self.module[id].space, AddressSpace::Function | AddressSpace::Private)
    }

    /// A thread's own variable differs once anything that differs is stored in it.
    fn access(&mut self, global: Option<GlobalId>, op: Op, node: Node) {
        let Some(contents) =
            global.filter(|&id| self.is_own(id)).map(|id| self.globals.plus(id.index()))
        else {
            return;
        };
        match op {
            Op::Store => self.taint.link(node, contents),
            _ => self.taint.link(contents, node),
        }
    }

    /// Whether it picks a thread id along an axis on which the group is one thread wide.
    fn is_id_along_one_thread(&self, function: &Function, inst: &Inst) -> bool {
        let Op::Swizzle(lanes) = inst.op else { return false };
        let port = function.ports.get(&inst.arg(0));
        matches!(port, Some(Port::BuiltIn(BuiltInValue::GlobalId | BuiltInValue::LocalId)))
            && lanes.as_slice().iter().all(|&axis| self.group.get(usize::from(axis)) == Some(&1))
    }
}
