//! Gives local, groupshared and constant memory its vectors and structs again.
//!
//! Each scalar of the flat variables gets one place in a global, so no guess at the shape can
//! change a value. An index outside an array stays outside it.

mod accesses;
mod guess;
mod stores;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::ranges::Ranges;
use crate::ir::*;
use accesses::{Accesses, Address};

const SMALL_NEGATIVES: std::ops::RangeInclusive<u64> = 0xffff_ff00..=0xffff_ffff;

/// A variable of the source: an array, or one element alone.
pub struct Aggregate {
    name: String,
    struct_name: Option<String>,
    pub kind: VariableKind,
    pub count: u32,
    /// The members of a struct; one alone is the element itself.
    pub fields: Vec<Field>,
}

pub struct Field {
    name: String,
    pub scalar: Scalar,
    /// The variable that held each lane, and which cell of its elements.
    lanes: Vec<(VariableId, u32)>,
}

impl Field {
    pub fn ty(&self) -> Type {
        Type::of(self.scalar, self.lanes.len())
    }
}

/// One field of one element.
#[derive(Clone, Copy)]
pub struct Place {
    pub global: GlobalId,
    pub count: u32,
    pub index: Value,
    pub member: Option<u32>,
    /// The index is provably below the count.
    pub is_inside: bool,
}

impl Place {
    pub fn build(self, b: &mut Builder<'_>) -> Value {
        let whole = b.global(self.global);
        let element = if self.count > 1 { b.index(whole, self.index) } else { whole };
        self.member.map_or(element, |member| b.member(element, member))
    }
}

/// What a language allows, and how it keeps Direct3D's rule for bounds.
pub trait Target {
    /// Whether to look at the variable at all.
    fn wants(&self, _variable: &Variable) -> bool {
        true
    }

    /// Whether an aggregate may be declared. One that is accepted will be.
    fn accepts(&mut self, _aggregate: &Aggregate) -> bool {
        true
    }

    fn thread_group(&self) -> Option<[u32; 3]> {
        None
    }

    fn load(&self, b: &mut Builder<'_>, place: Place) -> Value {
        let place = place.build(b);
        b.read(place)
    }

    fn store(&self, b: &mut Builder<'_>, place: Place, value: Value) {
        let place = place.build(b);
        b.store(place, value, Value::ABSENT);
    }
}

struct Direct3d;

impl Target for Direct3d {}

pub fn recover(module: &mut Module) {
    recover_for(module, &mut Direct3d);
}

/// Where a cell of a flat variable has gone.
#[derive(Clone, Copy)]
struct Home {
    /// Its index is absent.
    field: Place,
    scalar: Scalar,
    lane: usize,
    lanes: usize,
}

/// By variable, for each cell of an element.
type Homes = FxHashMap<VariableId, Vec<Option<Home>>>;

pub fn recover_for(module: &mut Module, target: &mut dyn Target) {
    if !module.variables.iter().any(|variable| target.wants(variable)) {
        return;
    }
    let accesses = Accesses::of(module, |variable| target.wants(variable));
    let mut wholes: BTreeMap<_, Vec<(VariableId, Piece)>> = BTreeMap::new();
    for (id, piece) in guess::pieces(module, &accesses) {
        let count = module[id].cells / piece.leaves.len() as u32;
        let key = (piece.name.clone(), piece.identity, count, space_of(module[id].kind) as u8);
        wholes.entry(key).or_default().push((id, piece));
    }
    let mut wholes: Vec<_> = wholes.into_values().collect();
    wholes.sort_by_key(|pieces| pieces[0].0);
    let mut homes = Homes::default();
    for pieces in wholes {
        let shapes = [true, false].into_iter().map(|has_vectors| {
            gather(module, &pieces, |lanes| {
                has_vectors && accesses.can_be_vector(module, lanes, &pieces)
            })
        });
        let is_gain = |it: &Aggregate| it.fields.iter().map(|f| f.lanes.len()).sum::<usize>() > 1;
        if let Some(aggregate) = { shapes }.find(|it| is_gain(it) && target.accepts(it)) {
            homes.extend(pieces.iter().map(|(id, piece)| (*id, vec![None; piece.leaves.len()])));
            declare(module, &aggregate, &mut homes);
        }
    }
    if !homes.is_empty() {
        module.for_each_function(|module, function| rewrite(module, function, &homes, target));
    }
}

#[derive(Clone, Copy)]
enum Space {
    Local,
    Table,
    Shared,
}

fn space_of(kind: VariableKind) -> Space {
    match kind {
        VariableKind::Table => Space::Table,
        VariableKind::Shared => Space::Shared,
        VariableKind::Local | VariableKind::Argument(_) => Space::Local,
    }
}

/// Lanes that cannot be one vector become a member each.
fn gather(
    module: &Module,
    pieces: &[(VariableId, Piece)],
    can_be_vector: impl Fn(&[(VariableId, u32)]) -> bool,
) -> Aggregate {
    let mut leaves: Vec<_> = pieces
        .iter()
        .flat_map(|(id, piece)| (0..).zip(&piece.leaves).map(|(cell, leaf)| (leaf, (*id, cell))))
        .collect();
    leaves.sort_by(|a, b| a.0.place.cmp(&b.0.place));
    let mut fields = Vec::new();
    for run in leaves.chunk_by(|a, b| a.0.member == b.0.member) {
        let (first, lanes): (_, Vec<_>) = (run[0].0, run.iter().map(|it| it.1).collect());
        let is_alike = run.len() <= 4 && run.iter().all(|it| it.0.scalar == first.scalar);
        if run.len() == 1 || is_alike && can_be_vector(&lanes) {
            // DXIL has no signs, but a table of offsets shows its own.
            let mut cells = lanes.iter().flat_map(|it| module[it.0].initializer.iter().flatten());
            let is_signed = cells.any(|&bits| SMALL_NEGATIVES.contains(&bits));
            let scalar = first.scalar.with_sign(is_signed);
            fields.push(Field { name: first.member.clone(), scalar, lanes });
            continue;
        }
        for (position, &(leaf, lane)) in run.iter().enumerate() {
            let name = match "xyzw".get(position..=position).filter(|_| is_alike) {
                Some(letter) => format!("{} {letter}", leaf.member),
                None => format!("{} m{position}", leaf.member),
            };
            fields.push(Field { name, scalar: leaf.scalar, lanes: vec![lane] });
        }
    }
    let (id, piece) = &pieces[0];
    let name = match &fields[..] {
        [only] => format!("{} {}", piece.name, only.name),
        _ => piece.name.clone(),
    };
    let count = module[*id].cells / piece.leaves.len() as u32;
    Aggregate {
        name,
        struct_name: piece.struct_name.clone(),
        kind: module[*id].kind,
        count,
        fields,
    }
}

fn declare(module: &mut Module, aggregate: &Aggregate, homes: &mut Homes) {
    let Aggregate { name, struct_name, kind, count, fields } = aggregate;
    let name = module.names.claim(name);
    let mut ty = fields[0].ty();
    if fields.len() > 1 {
        let mut scope = module.names.for_struct();
        let members = fields.iter().map(|it| Member::new(scope.claim(&it.name), it.ty())).collect();
        let fallback = format!("{}{} element", name[..1].to_uppercase(), &name[1..]);
        ty = module.declare_struct(struct_name.as_ref().unwrap_or(&fallback), members);
    }
    if *count > 1 {
        ty = module.declare(TypeDecl::Array { element: ty, count: Some(*count) });
    }
    let lanes = || fields.iter().flat_map(|field| &field.lanes);
    let initializer = lanes().any(|&(id, _)| module[id].initializer.is_some()).then(|| {
        let bits = |element: usize, (id, cell): (VariableId, u32)| {
            let cells = module[id].initializer.as_ref()?;
            cells.get(element * homes[&id].len() + cell as usize).copied()
        };
        let element = |element| lanes().map(move |&lane| bits(element, lane).unwrap_or(0));
        (0..*count as usize).flat_map(element).collect()
    });
    let origin = lanes().fold(Origin::NONE, |all, &(id, _)| {
        let own = module[id].origin;
        module.origins.join(all, own)
    });
    let space = match space_of(*kind) {
        Space::Local => AddressSpace::Function,
        Space::Table => AddressSpace::Constant,
        Space::Shared => AddressSpace::Workgroup,
    };
    let global = module.add_global(Global { initializer, ..Global::new(name, ty, space, origin) });
    for (member, field) in (0..).zip(fields) {
        let member = (fields.len() > 1).then_some(member);
        let place = Place { global, count: *count, index: Value::ABSENT, member, is_inside: true };
        for (lane, (id, cell)) in field.lanes.iter().enumerate() {
            let home = Home { field: place, scalar: field.scalar, lane, lanes: field.lanes.len() };
            homes.entry(*id).and_modify(|cells| cells[*cell as usize] = Some(home));
        }
    }
}

fn locate(function: &Function, inst: &Inst, homes: &Homes) -> Option<(Home, Address)> {
    let (Op::VariableLoad(id) | Op::VariableStore(id)) = inst.op else { return None };
    let cells = homes.get(&id)?;
    let address = Address::of(function, inst.arg(0), cells.len() as u32)?;
    Some((cells[address.cell as usize]?, address))
}

fn rewrite(module: &mut Module, function: &mut Function, homes: &Homes, target: &dyn Target) {
    let is_moved = |inst: &Inst| matches!(inst.op, Op::VariableLoad(id) | Op::VariableStore(id) if homes.contains_key(&id));
    if !function.insts().any(is_moved) {
        return;
    }
    // The rewrite folds as it goes, which could hide an address's form.
    let located: FxHashMap<Value, (Home, Address)> = (0..)
        .map(Value)
        .zip(&function.values)
        .filter_map(|(value, inst)| Some((value, locate(function, inst, homes)?)))
        .collect();
    let vectors = stores::whole_vectors(module, function, |value| {
        let (home, address) = located.get(&value)?;
        Some(((home.field.global, home.field.member), &address.element, home.lane, home.lanes))
    });
    let ranges = Ranges::with_loops(function, target.thread_group());
    // Each address is built where its access stands, and then rewritten like any other operand.
    let mut is_inside = FxHashMap::default();
    for block in function.block_ids() {
        for value in std::mem::take(&mut function[block].insts) {
            if let Some((home, address)) = located.get(&value) {
                let mut b = Builder::new(module, function, block);
                b.origin = b[b[value].arg(0)].origin;
                let index = address.element.build(&mut b);
                is_inside.insert(value, ranges.is_below(function, index, home.field.count));
                (function[value].args[0], function[value].progress) = (index, Progress::New);
            }
            function[block].insts.push(value);
        }
    }
    let mut waiting: FxHashMap<Value, [Value; 4]> = FxHashMap::default();
    let mut origins: FxHashMap<Value, Origin> = FxHashMap::default();
    function.rewrite_if(module, is_moved, |b, inst| {
        let (home, _) = located.get(&b.visited)?;
        let place = Place { index: inst.arg(0), is_inside: is_inside[&b.visited], ..home.field };
        if let Op::VariableLoad(id) = inst.op {
            let (cell, address) = (b.module[id].cell, &located[&b.visited].1);
            if b.module[id].kind == VariableKind::Table && address.element.terms.is_empty() {
                let at =
                    address.element.constant as usize * homes[&id].len() + address.cell as usize;
                let bits = b.module[id].initializer.as_ref().and_then(|it| it.get(at)).copied();
                return Some(b.constant(cell, bits.unwrap_or(0)));
            }
            let vector = target.load(b, place);
            let lane = b.lane(vector, home.lane);
            return Some(b.bitcast(cell, lane));
        }
        let value = b.bitcast(home.scalar, inst.arg(1));
        match vectors.get(&b.visited) {
            _ if home.lanes == 1 => target.store(b, place, value),
            Some(&last) => {
                let (lanes, origin) =
                    (waiting.entry(last).or_insert([value; 4]), origins.entry(last).or_default());
                (lanes[home.lane], *origin) = (value, b.module.origins.join(*origin, b.origin));
                if last == b.visited {
                    b.origin = *origin;
                    let vector = b.compose(&lanes[..home.lanes]);
                    target.store(b, place, vector);
                }
            }
            // Only in a thread's own memory, which needs no guard.
            None => {
                let (vector, lane) = (place.build(b), b.u32(home.lane as u32));
                let lane = b.index(vector, lane);
                b.store(lane, value, Value::ABSENT);
            }
        }
        Some(Value::ABSENT)
    });
}
