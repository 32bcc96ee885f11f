//! Separates the bindings of stages that were translated apart. A linked pair needs none of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gpu::Failure;
use crate::gpu::host::Shader;
use crate::interface::{Binding, Slot};

/// Two stages of one pipeline may want one slot for different things. The later one moves.
pub fn separate_bindings(shaders: &mut [Shader]) -> Result<(), Failure> {
    let all = shaders.iter().flat_map(|shader| &shader.interface.bindings);
    let mut taken: FxHashSet<Slot> = all.map(|binding| binding.slot).collect();
    let mut earlier = FxHashMap::default();
    let attributes = |slot: Slot| format!("@group({}) @binding({})", slot.group, slot.binding);
    // A harness is a pipeline of its own.
    let drawn = shaders.iter_mut().filter(|it| it.interface.harness.is_none());
    for Shader { wgsl, interface, fillings } in drawn {
        for (Binding { slot, kind, name, .. }, filling) in
            interface.bindings.iter_mut().zip(&*fillings)
        {
            let (old, meaning) = (*slot, (*kind, filling));
            if *earlier.entry(old).or_insert(meaning) == meaning {
                continue;
            }
            let free = (0..).map(|binding| Slot { binding, ..old }).find(|&it| taken.insert(it));
            *slot = free.filter(|_| wgsl.contains(&attributes(old))).ok_or_else(|| {
                Failure::failed(format!("{name} has the binding of another stage's resource"))
            })?;
            *wgsl = wgsl.replacen(&attributes(old), &attributes(*slot), 1);
            let paired =
                interface.sampled.iter_mut().flat_map(|(texture, sampler)| [texture, sampler]);
            paired.filter(|it| **it == old).for_each(|it| *it = *slot);
        }
    }
    Ok(())
}
