//! Decides which values are written out where they are used, and which get a name.
//!
//! Block parameters need no care here: in SSA form none is reassigned between a value's definition
//! and its use. `coalesce` keeps that true when it lets values share a variable.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Language, Placement};
use crate::dxil::ResourceClass;
use crate::ir::{BlockId, Effect, Function, Inst, Math, Module, Op, Type, Value};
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
struct Uses {
    /// Counted up to `MANY`.
    count: u8,
    /// Of the only one.
    site: Site,
}

impl Uses {
    const MANY: u8 = 2;

    fn one(site: Site) -> Self {
        Self { count: 1, site }
    }

    fn conditional(self, is_conditional: bool) -> Self {
        let is_conditional = self.site.is_conditional | is_conditional;
        Self { site: Site { is_conditional, ..self.site }, ..self }
    }
}

#[derive(Clone, Copy)]
struct ValueFacts {
    uses: Uses,
    /// The source has a variable for it.
    has_name: bool,
    /// It is a place or a handle, which no `let` can hold.
    is_unnameable: bool,
    /// Repeating it is no longer than a name, or it must stay a constant expression.
    is_cheap: bool,
    /// It is inlined, but a name would do as well.
    can_name: bool,
}

impl ValueFacts {
    const UNUSED: Self = Self {
        uses: Uses {
            count: 0,
            site: Site { block: BlockId::ENTRY, writes_after: 0, is_conditional: false },
        },
        has_name: false,
        is_unnameable: false,
        is_cheap: false,
        can_name: false,
    };
}

struct Placer<'a> {
    module: &'a Module,
    function: &'a Function,
    language: &'a Language,
    blocks: Vec<BlockFacts>,
    values: Vec<ValueFacts>,
    /// Indexed by value: the columns that a use of it takes.
    widths: Vec<u32>,
    placements: Vec<Placement>,
}

pub fn place(
    module: &Module,
    function: &Function,
    language: &Language,
    order: &[BlockId],
    tree: &Tree,
) -> Vec<Placement> {
    let count = function.values.len();
    let mut placer = Placer {
        module,
        function,
        language,
        blocks: vec![BlockFacts::default(); function.blocks.len()],
        values: vec![ValueFacts::UNUSED; count],
        widths: vec![NAME_WIDTH; count],
        placements: vec![Placement::Inline; count],
    };
    function.names.keys().for_each(|value| placer.values[value.index()].has_name = true);
    placer.widths[Value::ABSENT.index()] = 0;
    for (id, value) in function.global_values() {
        placer.widths[value.index()] = module[id].name.len().min(16) as u32;
    }
    placer.survey(tree, tree.root, None);
    order.iter().rev().for_each(|&id| placer.place_block(id));
    order.iter().for_each(|&id| placer.name_long_operands(id));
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

    /// Whether it is unnameable, and whether it is cheap.
    fn classify(&self, inst: &Inst) -> (bool, bool) {
        let is_constant = |&arg: &Value| self.function.const_bits(arg).is_some();
        let is_handle = inst.ty == Type::Handle;
        match inst.op {
            Op::Swizzle(_) | Op::KeepInLoop | Op::NonUniform => (is_handle, true),
            Op::Contents => (true, true),
            Op::Member(_) => (self.as_place(inst).is_some(), true),
            Op::Index => (self.as_place(inst).is_some(), is_constant(&inst.arg(1))),
            Op::Compose if inst.ty.scalar().is_some() => {
                (false, inst.args.len() < 2 || inst.args.iter().all(is_constant))
            }
            _ => (is_handle, false),
        }
    }

    /// For a global, or a part of one that is no plain value: whether it can change. The nesting
    /// of types bounds the depth.
    fn as_place(&self, inst: &Inst) -> Option<bool> {
        let around = match inst.op {
            Op::Global(id) => return Some(self.module[id].space.is_mutable()),
            Op::Contents => {
                let is_read_only = matches!(self.function[inst.arg(0)].op,
                    Op::Handle(id) if self.module[id].class != ResourceClass::Uav);
                return Some(!is_read_only);
            }
            Op::Member(_) | Op::Index => self.as_place(&self.function[inst.arg(0)]),
            _ => return None,
        };
        match inst.ty {
            Type::Handle => around.or(Some(false)),
            Type::Declared(_) => around,
            _ => around.filter(|&is_mutable| is_mutable),
        }
    }

    #[inline]
    fn record(&mut self, value: Value, uses: Uses) {
        let known = &mut self.values[value.index()].uses;
        *known = Uses { count: (known.count + uses.count).min(Uses::MANY), ..uses };
    }

    /// Goes backwards, so that each value's uses have settled before it is placed.
    fn place_block(&mut self, id: BlockId) {
        let function = self.function;
        let block = &function[id];
        let mut here = Site { block: id, writes_after: 0, is_conditional: false };
        self.record(block.terminator.operand(), Uses::one(here));
        block.terminator.edges().for_each(|edge| {
            edge.args.iter().for_each(|&arg| self.record(arg, Uses::one(here).conditional(true)));
        });
        for &value in block.insts.iter().rev() {
            let inst = &function[value];
            let effect = self.module.effect(inst.op);
            here.writes_after += u32::from(effect.changes_memory());
            let (mut is_unnameable, is_cheap) = self.classify(inst);
            // An element that never changes can be copied, if that is asked for.
            if self.values[value.index()].has_name && inst.op == Op::Index {
                is_unnameable &= self.function[inst.arg(0)].op != Op::Contents
                    || self.as_place(inst) != Some(false);
            }
            let facts = ValueFacts { is_unnameable, is_cheap, ..self.values[value.index()] };
            let placement = self.choose(facts, effect, here);
            (self.values[value.index()], self.placements[value.index()]) = (facts, placement);
            let uses = match placement {
                Placement::Unused => continue,
                _ if matches!(inst.op, Op::StandIn) => Uses { count: Uses::MANY, site: here },
                Placement::Inline => facts.uses,
                Placement::Effect | Placement::Named => Uses::one(here),
            };
            let Some(positions) = conditional_operands(inst, self.language) else {
                inst.args.for_each_padded(|arg| self.record(arg, uses));
                continue;
            };
            for (at, &arg) in inst.args.iter().enumerate() {
                self.record(arg, uses.conditional(positions.contains(&at)));
            }
        }
        block.params.iter().for_each(|param| self.placements[param.index()] = Placement::Named);
    }

    fn choose(&self, value: ValueFacts, effect: Effect, here: Site) -> Placement {
        let Uses { count, site } = value.uses;
        if count == 0 {
            return if effect.changes_memory() { Placement::Effect } else { Placement::Unused };
        }
        let block = self.blocks[here.block.index()];
        let is_adjacent = site.block == here.block && site.writes_after == here.writes_after;
        let can_move = match effect {
            Effect::Pure => {
                site.block == here.block
                    || self.blocks[site.block.index()].innermost_loop == block.innermost_loop
            }
            Effect::Read => is_adjacent,
            Effect::Convergent => is_adjacent && !site.is_conditional,
            Effect::Write | Effect::Barrier => false,
        };
        let needs_no_name = value.is_cheap | can_move & (count == 1);
        let can_inline = value.is_unnameable | block.is_operand | needs_no_name & !value.has_name;
        if can_inline { Placement::Inline } else { Placement::Named }
    }

    /// Names the widest operands of each expression that is too wide.
    fn name_long_operands(&mut self, id: BlockId) {
        let function = self.function;
        let is_operand = self.blocks[id.index()].is_operand;
        for &value in &function[id].insts {
            let inst = &function[value];
            let mut total = self.own_width(inst);
            inst.args.for_each_padded(|arg| total = total.saturating_add(self.widths[arg.index()]));
            if total > MAX_WIDTH {
                total = self.shorten(&inst.args, total);
            }
            let is_inline = self.placements[value.index()] == Placement::Inline;
            let facts = &mut self.values[value.index()];
            let is_short_path = facts.is_cheap & (total <= MAX_WIDTH / 2);
            self.widths[value.index()] = if is_inline { total } else { NAME_WIDTH };
            facts.can_name = is_inline & !(facts.is_unnameable | is_short_path | is_operand);
        }
    }

    /// Gives the width that is left of `total`.
    fn shorten(&mut self, args: &[Value], mut total: u32) -> u32 {
        let mut wide = SmallVec::<[Value; 8]>::from_slice(args);
        wide.sort_by_key(|arg| std::cmp::Reverse(self.widths[arg.index()]));
        for arg in wide.into_iter().map(Value::index) {
            if total > MAX_WIDTH && self.values[arg].can_name && self.widths[arg] >= MIN_NAMED_WIDTH
            {
                total -= self.widths[arg] - NAME_WIDTH;
                (self.placements[arg], self.widths[arg]) = (Placement::Named, NAME_WIDTH);
            }
        }
        total
    }

    /// The columns that an instruction takes without its operands; never none.
    fn own_width(&self, inst: &Inst) -> u32 {
        let commas = 2 * inst.args.len() as u32;
        match inst.op {
            Op::Call(id) => self.module[id].name.len() as u32 + commas,
            Op::Math(math) => (self.language.width_of)(math),
            Op::Select | Op::Compose => 6 + commas,
            Op::Member(_) => 8,
            Op::Swizzle(lanes) => 1 + lanes.as_slice().len() as u32,
            _ => 2,
        }
    }
}

/// The operands that stand behind `&&`, `||`, `?` or a store's guard.
fn conditional_operands(inst: &Inst, language: &Language) -> Option<Range<usize>> {
    match inst.op {
        Op::Math(Math::And | Math::Or) if inst.ty == Type::BOOL => Some(1..2),
        Op::Select if language.has_lazy_select => Some(1..3),
        Op::Store if inst.arg(2) != Value::ABSENT => Some(0..2),
        _ => None,
    }
}
