//! The names of types, and the declarations of structs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Packing;
use super::names::claim_exactly;
use crate::dxil::{ComponentType, Layout};
use crate::ir::{Member, Module, Scalar, Type, TypeDecl};

const BUILT_IN_ATTRIBUTES: &str = "BuiltInTriangleIntersectionAttributes";

/// A type as it stands around the name of a variable.
#[derive(Clone, Debug)]
pub struct Spelled {
    pub ty: Type,
    pub base: String,
    /// Such as `[4][2]`.
    pub extents: String,
}

impl Spelled {
    pub fn declare(&self, name: &str) -> String {
        format!("{} {name}{}", self.base, self.extents)
    }
}

#[derive(Default)]
pub struct Types {
    /// Otherwise a 16-bit scalar is a minimum-precision one.
    is_native: bool,
    /// Each comes after those that it uses.
    pub structs: Vec<String>,
    /// By the name that was asked for, and the lines between the braces.
    known: FxHashMap<(String, Vec<String>), Spelled>,
    /// Stand for column-major matrices. The only member is the transpose, whose rows lie in memory.
    column_major: FxHashSet<Type>,
}

/// The scalar that the IR holds it in.
pub fn held(component: ComponentType) -> Scalar {
    let unsigned = match (component.is_float(), component.bits()) {
        _ if component == ComponentType::Bool => Scalar::Bool,
        (true, 16) => Scalar::F16,
        (true, 32) => Scalar::F32,
        (true, _) => Scalar::F64,
        (false, 16) => Scalar::U16,
        (false, 32) => Scalar::U32,
        (false, _) => Scalar::U64,
    };
    unsigned.with_sign(component.is_signed_integer())
}

pub fn component_of(scalar: Scalar) -> ComponentType {
    use ComponentType::*;
    [Bool, U16, I16, U32, I32, U64, I64, F16, F32, F64][scalar as usize]
}

/// A type that the IR only passes around.
pub fn opaque(module: &mut Module, name: String) -> Type {
    module.declare(TypeDecl::Struct { name, members: Vec::new(), is_predeclared: true })
}

impl Types {
    pub fn new(is_native: bool) -> Self {
        Self { is_native, ..Self::default() }
    }

    pub fn is_native(&self) -> bool {
        self.is_native
    }

    pub fn is_column_major(&self, ty: Type) -> bool {
        self.column_major.contains(&ty)
    }

    pub fn scalar(&self, scalar: Scalar) -> &'static str {
        match (scalar, self.is_native) {
            (Scalar::F16, false) => "min16float",
            (Scalar::I16, false) => "min16int",
            (Scalar::U16, false) => "min16uint",
            _ => component_of(scalar).name(),
        }
    }

    pub fn vector(&self, scalar: Scalar, lanes: usize) -> String {
        match lanes {
            1 => self.scalar(scalar).to_owned(),
            2..=4 => format!("{}{lanes}", self.scalar(scalar)),
            _ => format!("vector<{}, {lanes}>", self.scalar(scalar)),
        }
    }

    /// With `unorm` or `snorm`, where it has one.
    pub fn components(&self, component: ComponentType, lanes: u32) -> String {
        let norm = match () {
            () if component.is_unorm() => "unorm ",
            () if component.is_snorm() => "snorm ",
            () => "",
        };
        format!("{norm}{}", self.vector(held(component), lanes as usize))
    }

    /// A matrix of the IR is spelled so that its columns are HLSL's rows.
    pub fn spell(&self, module: &Module, mut ty: Type) -> Spelled {
        let (whole, mut extents) = (ty, String::new());
        let base = loop {
            match ty {
                Type::Scalar(scalar) | Type::Vector(scalar, _) => {
                    break self.vector(scalar, ty.lanes());
                }
                Type::Matrix { columns, rows } => break format!("float{columns}x{rows}"),
                Type::Declared(id) if let TypeDecl::Array { element, count } = module[id] => {
                    extents += &format!("[{}]", count.unwrap_or(1));
                    ty = element;
                }
                _ => break module.type_name(ty),
            }
        };
        Spelled { ty: whole, base, extents }
    }

    /// Declares the structs in it. Gaps in them must be filled already.
    pub fn of_layout(&mut self, module: &mut Module, layout: &Layout, packing: Packing) -> Spelled {
        let array = |module: &mut Module, element, count| {
            module.declare(TypeDecl::Array { element, count: Some(count) })
        };
        let plain = |ty, base| Spelled { ty, base, extents: String::new() };
        match *layout {
            Layout::Scalar(scalar) => {
                plain(Type::Scalar(held(scalar.component)), self.components(scalar.component, 1))
            }
            Layout::Vector(scalar, lanes) => {
                let ty = match lanes {
                    1..=4 => Type::of(held(scalar.component), lanes as usize),
                    _ => array(module, Type::Scalar(held(scalar.component)), lanes),
                };
                plain(ty, self.components(scalar.component, lanes))
            }
            Layout::Matrix { scalar, rows, columns, row_major, .. } => {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                let vectors = match (held(scalar.component), count, length) {
                    (Scalar::F32, 2.., 2..) => {
                        Type::Matrix { columns: count as u8, rows: length as u8 }
                    }
                    (scalar, ..) => array(module, Type::of(scalar, length as usize), count),
                };
                let name = format!("{}{rows}x{columns}", self.scalar(held(scalar.component)));
                if row_major {
                    let order = if packing == Packing::Cells { "" } else { "row_major " };
                    return plain(vectors, format!("{order}{name}"));
                }
                let members = vec![Member::new("transpose", vectors)];
                let ty = module.declare(TypeDecl::Struct {
                    name: name.clone(),
                    members,
                    is_predeclared: true,
                });
                self.column_major.insert(ty);
                plain(ty, name)
            }
            Layout::Array { ref element, count, .. } => {
                let Spelled { ty, base, extents } = self.of_layout(module, element, packing);
                Spelled {
                    ty: array(module, ty, count),
                    base,
                    extents: format!("[{count}]{extents}"),
                }
            }
            Layout::Struct { ref name, .. } if name == BUILT_IN_ATTRIBUTES => {
                let members = vec![Member::new("barycentrics", Type::Vector(Scalar::F32, 2))];
                let declaration =
                    TypeDecl::Struct { name: name.clone(), members, is_predeclared: true };
                plain(module.declare(declaration), name.clone())
            }
            Layout::Struct { ref name, ref members, .. } => {
                let parts: Vec<_> =
                    members.iter().map(|it| self.of_layout(module, &it.layout, packing)).collect();
                let mut scope = module.names.for_struct();
                // A member would hide the type of its name from the members after it.
                parts.iter().skip(1).for_each(|part| _ = scope.take(&part.base));
                let members = members.iter().zip(parts).map(|(member, spelled)| {
                    let name = claim_exactly(&mut scope, &member.name);
                    (spelled.declare(&name), Member::new(name, spelled.ty))
                });
                let members = members.collect();
                self.declare_struct(module, name, members)
            }
        }
    }

    /// Each member comes after its line. A struct that is asked for twice is declared once.
    pub fn declare_struct(
        &mut self,
        module: &mut Module,
        name: &str,
        members: Vec<(String, Member)>,
    ) -> Spelled {
        let (lines, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let known =
            self.known.entry((name.to_owned(), lines)).or_insert_with_key(|(name, lines)| {
                let name = claim_exactly(&mut module.names, name);
                self.structs.push(block(&format!("struct {name}"), lines));
                let declaration =
                    TypeDecl::Struct { name: name.clone(), members, is_predeclared: true };
                Spelled { ty: module.declare(declaration), base: name, extents: String::new() }
            });
        known.clone()
    }
}

/// A struct or a constant buffer.
pub fn block(head: &str, lines: &[String]) -> String {
    let inside: String = lines.iter().map(|line| format!("    {line};\n")).collect();
    format!("{head} {{\n{inside}}};")
}
