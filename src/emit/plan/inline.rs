//! Decides which values are written out where they are used, and which get a name.
//!
//! Block parameters need no care here: in SSA form none is reassigned between a value's definition
//! and its use. `coalesce` keeps that true when it lets values share a variable.

use super::Placement;
use crate::ir::{BlockId, Effect, Function, Inst, Math, Module, Op, Spelling, Type, Value};
use crate::structure::{Body, Condition, Node, Tree};

/// Roughly how many columns an expression may take. It also bounds an expression's depth.
const MAX_WIDTH: u32 = 84;
/// Narrower operands are not worth a name.
const MIN_NAMED_WIDTH: u32 = 20;
const NAME_WIDTH: u32 = 4;

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
struct Site {
    block: BlockId,
    /// How many writes and barriers of the block come after it.
    writes_after: u32,
    /// Only some of the lanes that run the block evaluate it.
    is_conditional: bool,
}

#[derive(Clone, Copy, Default)]
struct BlockFacts {
    innermost_loop: Option<BlockId>,
    /// It stands inside an `&&` or `||`, where nothing can be named.
    is_operand: bool,
}

/// What is known of a value's uses.
#[derive(Clone, Copy)]
enum Uses {
    None,
    One(Site),
    Many,
}

struct Placer<'a> {
    module: &'a Module,
    function: &'a Function,
    blocks: Vec<BlockFacts>,
    uses: Vec<Uses>,
    /// By value: it is a place or a handle, which no `let` can hold.
    is_unnameable: Vec<bool>,
    /// By value: repeating it is no longer than a name, or it must stay a constant expression.
    is_cheap: Vec<bool>,
    placements: Vec<Placement>,
}

pub fn place(
    module: &Module,
    function: &Function,
    order: &[BlockId],
    tree: &Tree,
) -> Vec<Placement> {
    let count = function.values.len();
    let mut placer = Placer {
        module,
        function,
        blocks: vec![BlockFacts::default(); function.blocks.len()],
        uses: vec![Uses::None; count],
        is_unnameable: vec![false; count],
        is_cheap: vec![false; count],
        placements: vec![Placement::Inline; count],
    };
    placer.survey(tree, tree.root, None);
    order.iter().flat_map(|&id| &function[id].insts).for_each(|&value| placer.classify(value));
    order.iter().rev().for_each(|&id| placer.place_block(id));
    placer.name_long_operands(order);
    placer.placements
}

impl Placer<'_> {
    fn survey(&mut self, tree: &Tree, body: Body, innermost_loop: Option<BlockId>) {
        for node in tree.nodes(body) {
            match node {
                Node::Block(id) => {
                    self.blocks[id.index()] = BlockFacts { innermost_loop, is_operand: false }
                }
                Node::If { condition, then, otherwise } => {
                    self.survey_condition(condition, innermost_loop, true);
                    self.survey(tree, *then, innermost_loop);
                    self.survey(tree, *otherwise, innermost_loop);
                }
                Node::Switch { arms, .. } => {
                    arms.iter().for_each(|arm| self.survey(tree, arm.body, innermost_loop))
                }
                Node::Loop { header, body, continuing, break_if } => {
                    self.survey(tree, *body, Some(*header));
                    self.survey(tree, *continuing, Some(*header));
                    if let Some(exit) = break_if {
                        self.survey_condition(&exit.condition, Some(*header), true);
                    }
                }
                _ => {}
            }
        }
    }

    fn survey_condition(&mut self, test: &Condition, in_loop: Option<BlockId>, is_first: bool) {
        match test {
            Condition::Branch { block, .. } if !is_first => {
                self.blocks[block.index()] =
                    BlockFacts { innermost_loop: in_loop, is_operand: true }
            }
            Condition::All(terms) | Condition::Any(terms) => {
                for (position, term) in terms.iter().enumerate() {
                    self.survey_condition(term, in_loop, is_first && position == 0);
                }
            }
            _ => {}
        }
    }

    fn classify(&mut self, value: Value) {
        let function = self.function;
        let inst = &function[value];
        let is_constant = |&arg: &Value| function.const_bits(arg).is_some();
        let base = inst.arg(0);
        let is_part = matches!(inst.op, Op::Member(_) | Op::Index);
        let is_from_place = match function[base].op {
            Op::Global(id) => Some(self.module[id].space.is_mutable()),
            Op::Member(_) | Op::Index if self.is_unnameable[base.index()] => {
                Some(self.is_in_mutable_memory(base))
            }
            _ => None,
        };
        self.is_unnameable[value.index()] = inst.ty == Type::Handle
            || is_part
                && is_from_place
                    .is_some_and(|is_mutable| is_mutable || matches!(inst.ty, Type::Declared(_)));
        self.is_cheap[value.index()] = match inst.op {
            Op::Swizzle(_) | Op::Member(_) | Op::KeepInLoop => true,
            Op::Index => is_constant(&inst.arg(1)),
            Op::Compose => {
                inst.ty.scalar().is_some()
                    && (inst.args.len() < 2 || inst.args.iter().all(is_constant))
            }
            _ => false,
        };
    }

    fn is_in_mutable_memory(&self, mut place: Value) -> bool {
        while matches!(self.function[place].op, Op::Member(_) | Op::Index) {
            place = self.function[place].arg(0);
        }
        matches!(self.function[place].op, Op::Global(id) if self.module[id].space.is_mutable())
    }

    fn record(&mut self, value: Value, uses: Uses) {
        let known = &mut self.uses[value.index()];
        *known = if matches!(known, Uses::None) { uses } else { Uses::Many };
    }

    /// Goes backwards, so that each value's uses have settled before it is placed.
    fn place_block(&mut self, id: BlockId) {
        let function = self.function;
        let block = &function[id];
        let mut here = Site { block: id, writes_after: 0, is_conditional: false };
        self.record(block.terminator.operand(), Uses::One(here));
        for &arg in block.terminator.edges().flat_map(|edge| &edge.args) {
            self.record(arg, Uses::One(Site { is_conditional: true, ..here }));
        }
        for &value in block.insts.iter().rev() {
            let inst = &function[value];
            let effect = self.module.effect(inst.op);
            here.writes_after += u32::from(matches!(effect, Effect::Write | Effect::Barrier));
            let placement = self.choose(value, effect, here);
            self.placements[value.index()] = placement;
            let uses = match placement {
                Placement::Unused => continue,
                _ if inst.op == Op::StandIn => Uses::Many,
                Placement::Inline => self.uses[value.index()],
                Placement::Effect | Placement::Named => Uses::One(here),
            };
            for (position, &arg) in inst.args.iter().enumerate() {
                match uses {
                    Uses::One(site) if is_conditional_operand(inst, position) => {
                        self.record(arg, Uses::One(Site { is_conditional: true, ..site }))
                    }
                    _ => self.record(arg, uses),
                }
            }
        }
        block.params.iter().for_each(|param| self.placements[param.index()] = Placement::Named);
    }

    fn choose(&self, value: Value, effect: Effect, here: Site) -> Placement {
        let has_effect = matches!(effect, Effect::Write | Effect::Barrier);
        let facts = self.blocks[here.block.index()];
        let is_free = self.is_unnameable[value.index()]
            || self.is_cheap[value.index()] && !self.function.names.contains_key(&value);
        let can_inline = match self.uses[value.index()] {
            Uses::None if has_effect => return Placement::Effect,
            Uses::None => return Placement::Unused,
            _ if is_free || facts.is_operand => true,
            Uses::Many => false,
            Uses::One(site) => {
                let is_adjacent =
                    site.block == here.block && site.writes_after == here.writes_after;
                match effect {
                    Effect::Pure => {
                        self.blocks[site.block.index()].innermost_loop == facts.innermost_loop
                            && !self.function.names.contains_key(&value)
                    }
                    _ if self.function.names.contains_key(&value) => false,
                    Effect::Read => is_adjacent,
                    Effect::Convergent => is_adjacent && !site.is_conditional,
                    Effect::Write | Effect::Barrier => false,
                }
            }
        };
        if can_inline { Placement::Inline } else { Placement::Named }
    }

    /// Names the widest operands of each expression that is too wide.
    fn name_long_operands(&mut self, order: &[BlockId]) {
        let function = self.function;
        let mut widths: Vec<u32> = function.values.iter().map(|i| self.own_width(i)).collect();
        let mut can_name = vec![false; widths.len()];
        for &id in order {
            for &value in &function[id].insts {
                let args = &function[value].args;
                let mut total = args.iter().fold(widths[value.index()], |sum, arg| {
                    sum.saturating_add(widths[arg.index()])
                });
                if total > MAX_WIDTH {
                    let mut wide = args.clone();
                    wide.sort_by_key(|arg| std::cmp::Reverse(widths[arg.index()]));
                    for arg in wide.into_iter().map(Value::index) {
                        if total > MAX_WIDTH && can_name[arg] && widths[arg] >= MIN_NAMED_WIDTH {
                            total -= widths[arg] - NAME_WIDTH;
                            (self.placements[arg], widths[arg]) = (Placement::Named, NAME_WIDTH);
                        }
                    }
                }
                let is_inline = self.placements[value.index()] == Placement::Inline;
                let is_short_path = self.is_cheap[value.index()] && total <= MAX_WIDTH / 2;
                widths[value.index()] = if is_inline { total } else { NAME_WIDTH };
                can_name[value.index()] = is_inline
                    && !self.is_unnameable[value.index()]
                    && !is_short_path
                    && !self.blocks[id.index()].is_operand;
            }
        }
    }

    /// The columns that an instruction takes without its operands; never none, if it has any.
    fn own_width(&self, inst: &Inst) -> u32 {
        let commas = 2 * inst.args.len() as u32;
        match inst.op {
            Op::Absent => 0,
            Op::Const(_) | Op::Param => NAME_WIDTH,
            Op::Global(id) => self.module[id].name.len().min(16) as u32,
            Op::Call(id) => self.module[id].name.len() as u32 + commas,
            Op::Math(math) => match math.spelling() {
                Spelling::Infix(_) => 4,
                Spelling::Prefix(_) => 2,
                Spelling::Function(name) => name.len() as u32 + commas,
                Spelling::Bitcast => 14,
                Spelling::Construct | Spelling::Guarded => 6,
            },
            Op::Select | Op::Compose => 6 + commas,
            Op::Member(_) => 8,
            Op::Swizzle(lanes) => 1 + lanes.as_slice().len() as u32,
            _ => 2,
        }
    }
}

/// Whether the operand stands behind `&&`, `||` or a store's guard.
fn is_conditional_operand(inst: &Inst, position: usize) -> bool {
    match inst.op {
        Op::Math(Math::And | Math::Or) => inst.ty == Type::BOOL && position == 1,
        Op::Store => inst.arg(2) != Value::ABSENT && position < 2,
        _ => false,
    }
}
