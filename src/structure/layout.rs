//! Fixes where every vertex is written. Follows the outline, with three departures:
//!
//! - A statement that only ever falls to one label gets an empty label of its own, a *funnel*. Any
//!   selector is then set once, after the statement, where its conditions cannot make it non-uniform.
//! - `break` in a switch leaves only the switch, so there it falls to a label that breaks again.
//! - Where nesting gets too deep, a vertex is *hoisted*: it becomes a label just before the one
//!   that it would fall to.

use super::flow::{Flow, Kind, Link, PerVertex, Route, Vertex, VertexId};
use super::outline::Outline;

/// Nesting up to this depth is left as it is.
const COMFORTABLE_DEPTH: u32 = 48;
/// Hoisting must save this many levels to be worth a guard.
const CHUNK_DEPTH: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hoisting {
    /// Cuts chains of exits and else-ifs into chunks.
    Chains,
    /// Also hoists the merges of deeply nested ifs. That guards blocks which post-dominate their
    /// region, so it is a last resort.
    Everything,
}

/// What surrounds a place in the output.
#[derive(Clone, Copy)]
struct Scope {
    depth: u32,
    /// In a switch, the label that breaks out of the loop.
    breaker: Option<VertexId>,
}

#[derive(Clone, Copy)]
struct Context {
    scope: Scope,
    /// The label that control falls to, hoisting aside, and what surrounds it.
    next: VertexId,
    next_scope: Scope,
    /// A label, and the funnel that links to it must go through.
    funnel: Option<(VertexId, VertexId)>,
}

pub fn lay_out(flow: &mut Flow, outlines: &PerVertex<Outline>, hoisting: Hoisting) {
    let scope = Scope { depth: 0, breaker: None };
    let context = Context { scope, next: VertexId::START, next_scope: scope, funnel: None };
    let mut layout = Layout { flow, outlines, hoisting, stack: Vec::with_capacity(16) };
    layout.stack.push((VertexId::START, context));
    while let Some((vertex, context)) = layout.stack.pop() {
        let context = layout.place_labels(vertex, context);
        layout.place_links(vertex, context);
    }
}

struct Layout<'a> {
    flow: &'a mut Flow,
    outlines: &'a PerVertex<Outline>,
    hoisting: Hoisting,
    stack: Vec<(VertexId, Context)>,
}

impl Layout<'_> {
    /// Places them last to first, and returns the context of the owner's own statement.
    fn place_labels(&mut self, owner: VertexId, mut context: Context) -> Context {
        let outline = &self.outlines[owner];
        let mut labels = outline.labels.as_slice();
        if let Kind::Body { end } = self.flow[owner].kind {
            context.scope.breaker = None;
            labels = labels.strip_suffix(&[end]).unwrap_or(labels);
            self.keep(owner, end, &mut context);
        } else if let Some(target) = self.funnel_target(owner, context) {
            let continues_at = self.flow[target].continues_at;
            let funnel = self
                .flow
                .add(Vertex { continues_at, ..Vertex::new(Kind::Jump, [Link::to(target)]) });
            context.funnel = Some((target, funnel));
            self.keep(owner, funnel, &mut context);
        }

        let hoists_all = self.hoisting == Hoisting::Everything
            && context.scope.depth > context.next_scope.depth
            && context.scope.depth + outline.height > COMFORTABLE_DEPTH;
        for &label in labels.iter().rev() {
            if hoists_all || self.is_too_deep(label, context) {
                self.hoist(label, context);
                context.next = label;
            } else {
                self.visit(label, context);
                self.keep(owner, label, &mut context);
            }
        }

        if context.scope.breaker.is_none() && self.is_switch_that_breaks(owner) {
            let breaker = self.flow.add(Vertex::new(Kind::Jump, [Link::breaking()]));
            if hoists_all {
                self.insert_before(context.next, breaker);
                context.next = breaker;
            } else {
                self.keep(owner, breaker, &mut context);
            }
            context.scope.breaker = Some(breaker);
        }
        context
    }

    fn place_links(&mut self, vertex: VertexId, context: Context) {
        for slot in 0..self.flow[vertex].links.len() {
            let Link { route, target, .. } = self.flow[vertex].links[slot];
            let falls_to = match (route, context.scope.breaker, context.funnel) {
                (Route::Break, Some(breaker), _) => breaker,
                (Route::Fall, _, Some((label, funnel))) if label == target => funnel,
                (Route::Inline, ..) if self.is_too_deep(target, context) => {
                    self.hoist(target, context);
                    target
                }
                (Route::Inline, ..) => {
                    self.visit(target, context);
                    continue;
                }
                _ => continue,
            };
            let link = &mut self.flow[vertex].links[slot];
            (link.route, link.target) = (Route::Fall, falls_to);
        }
    }

    fn funnel_target(&self, vertex: VertexId, context: Context) -> Option<VertexId> {
        let outline = &self.outlines[vertex];
        let target = outline.only_target()?;
        let could_be_skipped = outline.breaks && context.scope.breaker.is_some();
        let is_funnelled = context.funnel.is_some_and(|(label, _)| label == target);
        let forks = self.flow[vertex].successors().count() > 1
            && !matches!(self.flow[vertex].kind, Kind::Loop(_));
        (forks && !could_be_skipped && !is_funnelled && self.hoisting == Hoisting::Chains)
            .then_some(target)
    }

    fn is_switch_that_breaks(&self, vertex: VertexId) -> bool {
        let breaks = |link: &Link| match link.route {
            Route::Inline => self.outlines[link.target].breaks,
            route => route == Route::Break,
        };
        matches!(self.flow[vertex].kind, Kind::Switch(..))
            && self.flow[vertex].links.iter().any(breaks)
    }

    fn is_too_deep(&self, vertex: VertexId, context: Context) -> bool {
        let outline = &self.outlines[vertex];
        let depth = context.scope.depth + u32::from(outline.is_nested);
        depth >= context.next_scope.depth + CHUNK_DEPTH
            && outline.height > 0
            && depth + outline.height > COMFORTABLE_DEPTH
            && !matches!(self.flow[vertex].kind, Kind::Body { .. })
    }

    fn visit(&mut self, vertex: VertexId, mut context: Context) {
        context.scope.depth += u32::from(self.outlines[vertex].is_nested);
        self.stack.push((vertex, context));
    }

    fn hoist(&mut self, vertex: VertexId, context: Context) {
        self.insert_before(context.next, vertex);
        let scope = Scope { depth: context.next_scope.depth + 1, ..context.next_scope };
        self.stack.push((vertex, Context { scope, ..context }));
    }

    /// Makes `label` the owner's first label so far.
    fn keep(&mut self, owner: VertexId, label: VertexId, context: &mut Context) {
        match self.flow[owner].last_label {
            Some(_) => self.insert_before(context.next, label),
            None => self.flow[owner].last_label = Some(label),
        }
        (context.next, context.next_scope) = (label, context.scope);
    }

    fn insert_before(&mut self, later: VertexId, label: VertexId) {
        self.flow[label].previous_label = self.flow[later].previous_label.replace(label);
    }
}
