//! The resources that the stages of a pipeline need between them.

use std::collections::BTreeSet;

use crate::dxil::{ResourceClass, Stage};
use crate::interface::{Declarations, Source, Visibility};
use crate::run::survey::{Survey, Surveyed};

pub struct Need {
    pub source: Source,
    pub visibility: Visibility,
    /// The first that uses it.
    pub stage: Stage,
    pub name: String,
    /// What all its users do with it.
    pub it: Surveyed,
}

/// Constant buffers first. A register that the stages do not share is needed once for each.
pub fn needs(stages: &[&Survey], shaders: &[Declarations]) -> Vec<Need> {
    let resources =
        stages.iter().flat_map(|stage| stage.resources.iter().map(|it| (stage.stage, it)));
    let mut resources: Vec<_> = resources.collect();
    resources.sort_by_key(|(_, it)| it.shape.class != ResourceClass::Cbv);
    let (mut needs, mut seen) = (Vec::new(), BTreeSet::new());
    for (stage, own) in resources {
        for &(source, element) in &own.places {
            let visibility = visibility(stage, source, shaders);
            let all =
                stages.iter().rev().filter_map(|it| Some((it.stage, it.resource_at(source)?)));
            let (users, others): (Vec<_>, Vec<_>) = all.partition(|it| visibility.includes(it.0));
            let users = users.iter().map(|it| it.1);
            let Some(it) = Surveyed::merged(users).filter(|_| seen.insert((source, visibility)))
            else {
                continue;
            };
            let mut name = match (&it.name, element, source) {
                (Some(name), Some(index), _) => format!("{name}_{index}"),
                (Some(name), None, _) => name.clone(),
                (None, _, Source::ResourceHeap(slot)) => format!("heap{slot}"),
                (None, _, Source::SamplerHeap(slot)) => format!("sampler{slot}"),
                (None, ..) => source.to_string().replace(',', "_"),
            };
            if others.iter().any(|other| other.1.name == it.name) {
                name = format!("{name}_{stage}");
            }
            needs.push(Need { source, visibility, stage, name, it });
        }
    }
    needs
}

fn visibility(stage: Stage, source: Source, shaders: &[Declarations]) -> Visibility {
    let (own, others): (Vec<_>, Vec<_>) = shaders.iter().partition(|it| it.entry.stage == stage);
    let mut rivals = others.into_iter().filter(|other| other.declares(source));
    match stage.is_ray_tracing()
        || rivals.all(|other| own.iter().all(|own| own.shares_with(other, source)))
    {
        true => Visibility::All,
        false => Visibility::Only(stage),
    }
}
