//! Which view each stage finds at each register and heap slot.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use super::ViewId;
use crate::dxil::{self, Register, Stage};
use crate::interface::{Source, Visibility};

/// Of the views that a stage sees at one source, the last counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources(BTreeMap<Source, Vec<(Visibility, ViewId)>>);

impl Sources {
    /// Gives whether that hides another view from some stage.
    pub fn bind(&mut self, source: Source, visibility: Visibility, view: ViewId) -> bool {
        let views = self.0.entry(source).or_default();
        let hides = views.iter().any(|&(seen_by, it)| it != view && seen_by.overlaps(visibility));
        views.retain(|&(seen_by, _)| seen_by != visibility);
        views.push((visibility, view));
        hides
    }

    /// Binds a view for the stages that have no other there.
    pub fn fall_back(&mut self, source: Source, visibility: Visibility, view: ViewId) {
        self.0.entry(source).or_default().insert(0, (visibility, view));
    }

    pub fn get(&self, source: Source, stage: Stage) -> Option<ViewId> {
        Some(self.within(source..=source, stage).next()?.1)
    }

    pub fn within(
        &self,
        range: impl RangeBounds<Source>,
        stage: Stage,
    ) -> impl Iterator<Item = (Source, ViewId)> {
        self.0.range(range).filter_map(move |(&source, views)| {
            Some((source, views.iter().rfind(|it| it.0.includes(stage))?.1))
        })
    }

    /// What is bound to a resource, or to the elements of an array.
    pub fn of(
        &self,
        resource: &dxil::Resource,
        stage: Stage,
    ) -> impl Iterator<Item = (Source, ViewId)> {
        let more = resource.count.map_or(u32::MAX, |count| count.saturating_sub(1));
        resource.register().into_iter().flat_map(move |first| {
            let last = Register { index: first.index.saturating_add(more), ..first };
            self.within(Source::Register(first)..=Source::Register(last), stage)
        })
    }
}
