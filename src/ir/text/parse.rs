//! Reads the IR's text. Values and blocks keep their numbers, so it prints as it was written.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::Symbols;
use crate::dxil::DxOp;
use crate::ir::*;

static DX_OPS: LazyLock<BTreeMap<&str, DxOp>> =
    LazyLock::new(|| DxOp::ALL.iter().map(|&op| (op.name(), op)).collect());

impl Module {
    /// The error quotes the line that could not be read.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut module, mut bodies) = (Self::default(), Vec::<Vec<&str>>::new());
        for line in text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("//"))
        {
            let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
            match bodies.last_mut() {
                _ if keyword == "fn" => bodies.push(vec![rest]),
                Some(body) => body.push(line),
                None if module
                    .read_declaration(keyword, rest)
                    .map_err(|it| format!("{line}: {it}"))? => {}
                None => return Err(format!("no declaration: {line}")),
            }
        }
        let symbols = Symbols::of(&module);
        let types = all_types(&module).map(|ty| (module.type_name(ty), ty)).collect();
        let parser = Parser { module: &module, symbols, types };
        let functions =
            bodies.iter().map(|lines| parser.function(lines)).collect::<Result<_, _>>()?;
        module.functions = functions;
        // An `inlined` line lists the first function's values that one call has become.
        for &id in module.inlined.places.keys() {
            let inst =
                module.functions.first_mut().and_then(|it| it.values.get_mut(id.index as usize));
            inst.ok_or_else(|| format!("no value: %{}", id.index))?.origin = module.origins.of(id);
        }
        Ok(module)
    }
}

fn all_types(module: &Module) -> impl Iterator<Item = Type> {
    let numbers =
        Scalar::ALL.into_iter().flat_map(|it| (1..=4).map(move |lanes| Type::of(it, lanes)));
    let matrices =
        (2..=4).flat_map(|columns| (2..=4).map(move |rows| Type::Matrix { columns, rows }));
    let declared = (0..module.types.len() as u32).map(|id| Type::Declared(TypeId(id)));
    declared.chain(numbers).chain(matrices).chain([Type::Void, Type::Handle])
}

/// Splits at the commas that no angle brackets enclose.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        letter == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

/// One line of code. A block's parameters and an instruction's result are `(number, type)`.
enum Line<'t> {
    Block(BlockId, Vec<(u32, Type)>),
    Inst { result: Option<(u32, Type)>, op: Op, args: &'t str, is_precise: bool },
    Terminator(&'t str, &'t str),
}

struct Parser<'a> {
    module: &'a Module,
    symbols: Symbols,
    types: BTreeMap<String, Type>,
}

impl Parser<'_> {
    fn function(&self, lines: &[&str]) -> Result<Function, String> {
        let (name, result) = lines[0].split_once("-> ").unwrap_or((lines[0], "void"));
        let mut function = Function::new(name.trim().to_owned());
        let result = self.types.get(result).ok_or_else(|| format!("no type: {result}"))?;
        function.result = Some(*result).filter(|&ty| ty != Type::Void);
        let (mut code, mut defined) = (Vec::new(), BTreeMap::new());
        for &text in &lines[1..] {
            let (keyword, rest) = text.split_once(' ').unwrap_or((text, ""));
            if function.read_declaration(keyword, rest)? {
                continue;
            }
            let line = self.line(text).ok_or_else(|| format!("no code: {text}"))?;
            match &line {
                Line::Block(_, params) => {
                    defined.extend(params.iter().map(|&(at, ty)| (at, (Op::Param, ty))))
                }
                Line::Inst { result, op, .. } => {
                    defined.extend(result.map(|(at, ty)| (at, (*op, ty))))
                }
                Line::Terminator(..) => {}
            }
            code.push((text, line));
        }
        for number in 1..=defined.keys().copied().max().unwrap_or(0) {
            let (op, ty) = defined.get(&number).copied().unwrap_or((Op::Param, Type::Void));
            function.add_value(Inst::new(op, ty, &[], Origin::NONE));
        }
        let mut block = BlockId::ENTRY;
        for (text, line) in code {
            self.place(&mut function, &mut block, line)
                .ok_or_else(|| format!("bad operands: {text}"))?;
        }
        Ok(function)
    }

    fn line<'t>(&self, text: &'t str) -> Option<Line<'t>> {
        let (keyword, rest) = text.split_once(' ').unwrap_or((text, ""));
        if ["return", "unreachable", "jump", "branch", "switch"].contains(&keyword) {
            return Some(Line::Terminator(keyword, rest));
        }
        if let Some(header) = text.strip_suffix("):") {
            let (number, params) = header.strip_prefix('b')?.split_once('(')?;
            let params = items(params).map(|it| self.definition(it)).collect::<Option<_>>()?;
            return Some(Line::Block(BlockId(number.parse().ok()?), params));
        }
        let (result, call) = match text.split_once(" = ") {
            Some((result, call)) => (Some(self.definition(result)?), call),
            None => (None, text),
        };
        let (op, rest) = call.split_once('(')?;
        let (args, flags) = rest.split_once(')')?;
        Some(Line::Inst { result, op: self.op(op)?, args, is_precise: flags.trim() == "precise" })
    }

    fn definition(&self, text: &str) -> Option<(u32, Type)> {
        let (number, ty) = text.strip_prefix('%')?.split_once(": ")?;
        Some((number.parse().ok()?, *self.types.get(ty)?))
    }

    fn op(&self, text: &str) -> Option<Op> {
        let find =
            |symbols: &[String], name: &str| Some(symbols.iter().position(|it| it == name)? as u32);
        let variable = |number: &str| number.parse().ok().map(VariableId);
        let atomic = |name: &str| Atomic::ALL.into_iter().find(|it| format!("{it:?}") == name);
        if let Some(name) = text.strip_prefix("call ") {
            return find(&self.symbols.callees, name).map(|id| Op::Call(CalleeId(id)));
        }
        Some(match text.split('.').collect::<Vec<_>>()[..] {
            ["dx", name] => Op::Dx(*DX_OPS.get(name)?),
            ["Swizzle", letters] => {
                let lanes = letters.chars().map(|it| Some("xyzw".find(it)? as u8));
                Op::Swizzle(Lanes::new(&lanes.collect::<Option<Vec<_>>>()?))
            }
            ["Member", number] => Op::Member(number.parse().ok()?),
            ["Handle", name] => Op::Handle(ResourceId(find(&self.symbols.resources, name)?)),
            ["VariableLoad", id] => Op::VariableLoad(variable(id)?),
            ["VariableStore", id] => Op::VariableStore(variable(id)?),
            ["VariableAddress", id] => Op::VariableAddress(variable(id)?),
            ["VariableAtomic", id, name] => Op::VariableAtomic(variable(id)?, atomic(name)?),
            ["BufferAtomic", name] => Op::BufferAtomic(atomic(name)?),
            [name] => {
                use Op::*;
                let plain = [
                    StandIn,
                    Select,
                    Compose,
                    Discard,
                    KeepInLoop,
                    ConstantLoad,
                    BufferLoad,
                    BufferStore,
                    BufferSize,
                    Contents,
                    Index,
                    Load,
                    Store,
                    AddressOf,
                ];
                let math = crate::ir::Math::ALL.iter().find(|it| format!("{it:?}") == name);
                math.copied()
                    .map(Op::Math)
                    .or(plain.into_iter().find(|it| format!("{it:?}") == name))?
            }
            _ => return None,
        })
    }

    fn place(&self, function: &mut Function, block: &mut BlockId, line: Line<'_>) -> Option<()> {
        match line {
            Line::Block(id, params) => {
                *block = reach(function, id);
                function[id].params = params.iter().map(|param| Value(param.0)).collect();
            }
            Line::Inst { result, op, args, is_precise } => {
                let args = self.values(function, args)?;
                let value = match result {
                    Some((number, _)) => Value(number),
                    None => function.add_value(Inst::new(op, Type::Void, &[], Origin::NONE)),
                };
                (function[value].args, function[value].is_precise) = (args, is_precise);
                function[*block].insts.push(value);
            }
            Line::Terminator(keyword, rest) => {
                function[*block].terminator = self.terminator(function, keyword, rest)?
            }
        }
        Some(())
    }

    fn terminator(&self, function: &mut Function, keyword: &str, text: &str) -> Option<Terminator> {
        let (cases, text) =
            text.strip_prefix('[').and_then(|it| it.split_once("] ")).unwrap_or(("", text));
        let (operand, edges) = match keyword {
            "jump" => ("", text),
            _ => text.split_once(' ').unwrap_or((text, "")),
        };
        let operand = self.values(function, operand)?.at(0);
        let edge = |text: &str| {
            let (number, args) = text.trim().strip_prefix('b')?.split_once('(')?;
            let target = reach(function, BlockId(number.parse().ok()?));
            Some(Edge { target, args: self.values(function, args)? })
        };
        let mut edges: Vec<_> = edges.split_terminator(')').map(edge).collect::<Option<_>>()?;
        Some(match keyword {
            "return" => Terminator::Return(operand),
            "jump" => Terminator::Jump(edges.pop()?),
            "branch" => Terminator::Branch {
                condition: operand,
                otherwise: edges.pop()?,
                then: edges.pop()?,
            },
            "switch" => {
                let numbers: Vec<u32> =
                    items(cases).map(|it| it.parse().ok()).collect::<Option<_>>()?;
                let default = edges.pop()?;
                Terminator::Switch {
                    selector: operand,
                    cases: numbers.into_iter().zip(edges).collect(),
                    default,
                }
            }
            _ => Terminator::Unreachable,
        })
    }

    fn values(&self, function: &mut Function, list: &str) -> Option<Args> {
        items(list).map(|text| self.value(function, text)).collect()
    }

    fn value(&self, function: &mut Function, text: &str) -> Option<Value> {
        if let Some(number) = text.strip_prefix('%') {
            return Some(Value(number.parse().ok()?))
                .filter(|it| it.index() < function.values.len());
        }
        if let Some(name) = text.strip_prefix('@') {
            let id = GlobalId(self.symbols.globals.iter().position(|it| it == name)? as u32);
            return Some(function.global(id, self.module[id].ty));
        }
        if text == "_" {
            return Some(Value::ABSENT);
        }
        constant(text).map(|(scalar, bits)| function.constant(scalar, bits))
    }
}

/// Adds blocks until `id` is one.
fn reach(function: &mut Function, id: BlockId) -> BlockId {
    while function.blocks.len() <= id.index() {
        function.add_block();
    }
    id
}

fn constant(text: &str) -> Option<(Scalar, u64)> {
    if let Ok(truth) = text.parse::<bool>() {
        return Some((Scalar::Bool, truth.into()));
    }
    if let Some((name, digits)) = text.split_once(":0x") {
        let scalar = Scalar::ALL.into_iter().find(|it| it.name() == name)?;
        return Some((scalar, u64::from_str_radix(digits, 16).ok()?));
    }
    let number = text.trim_end_matches(char::is_alphabetic);
    Some(match (&text[number.len()..], number.parse::<i64>()) {
        ("", Ok(whole)) => (Scalar::U32, whole as u64),
        ("s", Ok(whole)) => (Scalar::U16, whole as u64),
        ("l", Ok(whole)) => (Scalar::U64, whole as u64),
        ("", _) => (Scalar::F32, number.parse::<f32>().ok()?.to_bits().into()),
        ("h", _) => (Scalar::F16, half::f16::from_f32(number.parse().ok()?).to_bits().into()),
        ("lf", _) => (Scalar::F64, number.parse::<f64>().ok()?.to_bits()),
        _ => return None,
    })
}
