//! Binds registers as the shader's own root signature says.

use super::description::{Line, RootParameter};
use super::setup::Heaps;
use super::sources::Sources;
use super::{Description, InputError, Setup, View, ViewId};
use crate::container::RootSignature;
use crate::container::root_signature::{ParameterKind, Range};
use crate::dxil::{Register, ResourceClass, ResourceKind};
use crate::interface::{Source, Visibility, first_register, static_samplers};

/// Ranges may overlap in a heap, so their number alone does not bound this.
const MAX_REGISTERS: usize = 1 << 20;

impl Setup {
    pub(super) fn apply_root_signature(
        &mut self,
        signature: &RootSignature,
        description: &Description,
        heaps: &Heaps,
    ) -> Result<(), InputError> {
        let given = &description.root_parameters;
        let (wanted, found) = (signature.parameters.len(), given.len());
        if let Some((line, _)) = given.first().filter(|_| wanted != found) {
            return Err(line.error(format!(
                "the root signature has {wanted} parameters, but RootParameters has {found}"
            )));
        }
        let (mut bound, mut lent) = (Vec::new(), Vec::new());
        let mut sets = heaps.set_starts.iter();
        let mut next_table = [0; 2];
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let line = given.get(index).map_or(self.sets_line, |&(line, _)| line);
            let visibility = Visibility::from_code(parameter.visibility);
            let (register, buffer, kind) =
                match (&parameter.kind, given.get(index).map(|&(_, it)| it)) {
                    (ParameterKind::Table(_), _) if description.binds_by_register => continue,
                    (ParameterKind::Table(ranges), given @ (None | Some(RootParameter::Table))) => {
                        if given.is_some() {
                            next_table = *sets.next().ok_or_else(|| {
                                line.error("no descriptor set is left for this table")
                            })?;
                        }
                        bind_table(ranges, visibility, heaps, &mut next_table, &mut bound, line)?;
                        continue;
                    }
                    // Without RootParameters, the register may still have a DirectXBinding.
                    (_, None) => continue,
                    (
                        ParameterKind::Constants { register, .. },
                        Some(RootParameter::Constants(buffer)),
                    ) => (first_register(register), buffer, ResourceKind::CBuffer),
                    (
                        ParameterKind::Descriptor { register, .. },
                        Some(RootParameter::Descriptor { buffer, class, kind }),
                    ) if class == first_register(register).class => {
                        (first_register(register), buffer, kind)
                    }
                    _ => {
                        return Err(line.error(format!(
                            "parameter {index} of the root signature is of another kind"
                        )));
                    }
                };
            let view = self.plain_view(line, buffer, register.class, kind);
            bound.push((register, visibility, self.add(View::Buffer(view))));
        }
        for (register, visibility, sampler) in static_samplers(signature) {
            let (source, id) = (Source::Register(register), self.add(View::Sampler(sampler)));
            if description.binds_by_register {
                self.sources.fall_back(source, visibility, id);
                lent.push((source, id));
            } else {
                bound.push((register, visibility, id));
            }
        }
        // By register, a stage that has no sampler of its own takes another's.
        lent.into_iter().for_each(|(it, id)| self.sources.fall_back(it, Visibility::All, id));
        let mut own = Sources::default();
        for (register, visibility, id) in bound {
            if own.bind(Source::Register(register), visibility, id) {
                let message = format!("the root signature binds {register} twice for one stage");
                return Err(self.sets_line.error(message));
            }
            self.sources.bind(Source::Register(register), visibility, id);
        }
        Ok(())
    }
}

/// Binds the table that starts at `starts` in its heap, and moves that to its end.
fn bind_table(
    ranges: &[Range],
    visibility: Visibility,
    heaps: &Heaps,
    starts: &mut [usize; 2],
    bound: &mut Vec<(Register, Visibility, ViewId)>,
    line: Line,
) -> Result<(), InputError> {
    let (heap, start) = match ranges.first().map(|range| first_register(&range.registers).class) {
        Some(ResourceClass::Sampler) => (&heaps.samplers, &mut starts[1]),
        _ => (&heaps.resources, &mut starts[0]),
    };
    let table = heap.get(*start..).unwrap_or_default();
    let (mut next, mut length) = (0, 0);
    for Range { registers, offset, .. } in ranges {
        next = offset.map_or(next, |offset| offset as usize);
        let descriptors = table.get(next..).unwrap_or_default();
        let register = first_register(registers);
        for (index, &(class, id)) in (registers.first..=registers.last).zip(descriptors) {
            // A range may span descriptors that the shader never reads.
            if class == register.class {
                bound.push((Register { index, ..register }, visibility, id));
            }
            next += 1;
        }
        length = next.max(length);
        if bound.len() > MAX_REGISTERS {
            return Err(
                line.error(format!("the root signature binds over {MAX_REGISTERS} registers"))
            );
        }
    }
    *start = start.saturating_add(length);
    Ok(())
}
