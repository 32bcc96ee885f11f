//! What the DXIL costs, as written and in a run, and which heat the other panes show.

use std::collections::BTreeMap;
use std::sync::Arc;

use eframe::egui::{
    Align, Button, Grid, Label, Layout, Rect, RichText, ScrollArea, Ui, UiBuilder, vec2,
};

use super::pickers::small_picker;
use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::debug::Counting;
use crate::app::heat::{HeatMap, Measure, Tally, brief_count};
use crate::app::job::{Job, Same};
use crate::app::look::{Palette, placeholder, tabs};
use crate::app::model::Shader;
use crate::bitcode::{FunctionId, InstId};
use crate::cost::{CAVEAT, Cost, Counts, Figure, Kind};
use crate::document::Entry;
use crate::finding::InstructionId;
use crate::interp::Executed;

const TOTALS_WIDTH: f32 = 290.0;
const PLACES_WIDTH: f32 = 320.0;
const MAX_PLACES: usize = 30;

#[derive(Clone, PartialEq)]
struct Question {
    shader: Same<Shader>,
    entry: Entry,
    heat: (Measure, Option<Kind>),
    tally: Option<Same<Tally>>,
}

struct Report {
    cost: Cost,
    /// Summed over the threads.
    executed: Option<(Counts, Executed)>,
    map: Arc<HeatMap>,
    /// The costliest first.
    places: Vec<Place>,
}

/// A line of the source or, without debug info, a block.
struct Place {
    name: String,
    value: f64,
    instructions: Vec<InstructionId>,
}

#[derive(Default)]
pub struct CostPane {
    measure: Option<Measure>,
    /// What the key turns on again.
    last_measure: Option<Measure>,
    kind: Option<Kind>,
    counting: Counting,
    report: Job<Question, Report>,
}

fn place_name(shader: &Shader, id: InstructionId) -> Option<String> {
    let (document, function) = (&shader.document, FunctionId(id.function));
    let lines = &document.debug_info().lines;
    if let Some(at) = lines.locations(id).next() {
        let file = lines.files.get(at.file.index())?.short_name().replace(char::is_control, " ");
        return Some(format!("line {} of {file}", at.line));
    }
    let block = document.module()[function].body.as_ref()?.block_of(InstId(id.index));
    Some(format!("block {}", document.listing().block_name(function, block)?))
}

impl Report {
    fn new(Question { shader: Same(shader), entry, heat, tally }: Question) -> Self {
        let document = &shader.document;
        let functions = document.entry_point(&entry).reached_functions(document.module());
        let executed = tally.as_ref().map(|Same(tally)| {
            let mut total = Executed::default();
            tally.executed.values().for_each(|&it| total += it);
            let kinds =
                tally.executed.iter().map(|(&id, it)| Some((shader.costs.get(id)?.kind?, it.runs)));
            (kinds.flatten().sum(), total)
        });
        let is_of_run = matches!(heat.0, Measure::Executed | Measure::Divergence);
        let map = HeatMap::new(&shader, heat, tally.filter(|_| is_of_run).map(|it| it.0));

        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for id in shader.costs.ids().filter(|id| functions.contains(&FunctionId(id.function))) {
            grouped.entry(place_name(&shader, id).unwrap_or_default()).or_default().push(id);
        }
        let place = |(name, instructions): (String, Vec<_>)| Place {
            name,
            value: map.value(instructions.iter().copied()),
            instructions,
        };
        let mut places: Vec<_> =
            grouped.into_iter().map(place).filter(|it| it.value > 0.0).collect();
        places.sort_by(|a, b| b.value.total_cmp(&a.value));
        places.truncate(MAX_PLACES);
        Self { cost: shader.costs.total(&functions), executed, map: Arc::new(map), places }
    }

    fn totals(&self, ui: &mut Ui, scene: &mut Scene, threads: Option<u64>) {
        let run = self.executed.zip(threads);
        let each = |count: &dyn Fn(&Counts) -> u64| {
            run.map(|((counts, _), threads)| brief_count(count(&counts) as f64 / threads as f64))
        };
        for title in ["", "In the code", "Run per thread"] {
            ui.label(RichText::new(title).small().weak());
        }
        ui.end_row();
        let sum = |counts: &Counts| Kind::ALL.iter().map(|&kind| counts[kind]).sum::<u64>();
        let all = sum(&self.cost.counts).to_string();
        row(ui, ("instructions", "all kinds together"), [Some(all), each(&sum)]);
        for kind in Kind::ALL.into_iter().filter(|&kind| self.cost.counts[kind] > 0) {
            let figures = [Some(self.cost.counts[kind].to_string()), each(&|it| it[kind])];
            row(ui, (kind.name(), kind.meaning()), figures);
        }
        let divergence = run.map(|((_, total), _)| format!("{:.0}%", 100.0 * total.divergence()));
        row(ui, ("divergence", "the share of steps that lanes sit out"), [None, divergence]);

        ui.label(Figure::PeakLive.title()).on_hover_text(Figure::PeakLive.meaning());
        ui.monospace(self.cost.peak_live.to_string());
        if let Some(id) = self.cost.peak_at {
            let link = ui.link(format!("at {:.14}", scene.shader.instruction_name(id)));
            if link.on_hover_text(place_name(scene.shader, id).unwrap_or_default()).clicked() {
                scene.selection.set([id], None);
            }
        }
    }

    fn costliest(&self, ui: &mut Ui, scene: &mut Scene) {
        let title = match self.map.measure {
            Measure::Static => "Most instructions",
            Measure::Executed => "Most run, per thread",
            Measure::Live => "Most live registers",
            Measure::Divergence => "Most divergent",
        };
        ui.label(RichText::new(title).small().weak());
        for Place { name, value, instructions } in &self.places {
            let text = RichText::new(format!("{:>5}  {name}", self.map.label(*value))).monospace();
            if ui.add(Button::selectable(false, text).small().truncate()).clicked() {
                scene.selection.set(instructions.iter().copied(), None);
            }
        }
    }
}

fn row(ui: &mut Ui, (name, meaning): (&str, &str), figures: [Option<String>; 2]) {
    ui.label(name).on_hover_text(meaning);
    figures.into_iter().for_each(|it| drop(ui.monospace(it.unwrap_or_default())));
    ui.end_row();
}

fn column(ui: &mut Ui, name: &str, area: Rect) -> Ui {
    let builder =
        UiBuilder::new().id_salt(name).max_rect(area).layout(Layout::top_down(Align::Min));
    let mut column = ui.new_child(builder);
    column.shrink_clip_rect(area);
    column.spacing_mut().item_spacing.y = 0.0;
    column
}

impl Pane for CostPane {
    fn title(&self) -> &'static str {
        "Cost"
    }

    fn header(&mut self, ui: &mut Ui, _: &Scene) {
        let choices = [
            (None, "No heat", "Leave the lines and blocks of the other panes plain"),
            (Some(Measure::Static), "Static", "How many instructions each line and block has"),
            (Some(Measure::Executed), "Executed", "How many of them a thread runs, on average"),
            (Some(Measure::Live), "Registers", "How many 32-bit registers hold a value there"),
            (
                Some(Measure::Divergence),
                "Divergence",
                "The share of a wave's lanes that wait meanwhile",
            ),
        ];
        tabs(ui, &mut self.measure, &choices);
        if !matches!(self.measure, Some(Measure::Live | Measure::Divergence)) {
            let name = |kind: Option<Kind>| kind.map_or("all kinds", Kind::name);
            small_picker(ui, "Kind to count", RichText::new(name(self.kind)).small(), |ui| {
                for kind in [None].into_iter().chain(Kind::ALL.map(Some)) {
                    ui.selectable_value(&mut self.kind, kind, name(kind));
                }
            });
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let Some(entry) = scene.entry else {
            return placeholder(ui, None, "Nothing to count", "This file has no entry point.");
        };
        self.counting.update(scene);
        let tally = self.counting.tally().cloned();
        let question = Question {
            shader: Same(Arc::clone(scene.shader)),
            entry: entry.clone(),
            heat: (self.measure.unwrap_or(Measure::Static), self.kind),
            tally: tally.clone().map(Same),
        };
        self.report.want(scene.workers, &question, Report::new);
        let report = self.report.latest().and_then(Result::ok);
        let report = report.filter(|it| Arc::ptr_eq(&it.map.shader, scene.shader)).cloned();
        let map = report
            .as_ref()
            .filter(|it| Some(it.map.measure) == self.measure)
            .map(|it| it.map.clone());
        if std::mem::replace(&mut scene.stepping.heat.map, map.clone()).map(Same) != map.map(Same) {
            ui.ctx().request_repaint();
        }

        let area = ui.available_rect_before_wrap();
        let (area, foot) = area.split_top_bottom_at_y(area.bottom() - 20.0);
        let caveat = Label::new(RichText::new(CAVEAT).small().weak()).truncate();
        column(ui, "caveat", foot.shrink2(vec2(8.0, 2.0))).add(caveat);
        let (totals, rest) = area.split_left_right_at_x(area.left() + TOTALS_WIDTH);
        let (places, picture) =
            rest.split_left_right_at_x(rest.left() + PLACES_WIDTH.min(rest.width() * 0.45));
        for edge in [places.left(), picture.left()] {
            ui.painter().vline(edge, area.y_range(), (1.0, Palette::of(ui).border));
        }
        if let Some(report) = report {
            let inside = |area: Rect| area.shrink2(vec2(8.0, 4.0));
            ScrollArea::vertical().auto_shrink(false).show(
                &mut column(ui, "totals", inside(totals)),
                |ui| {
                    let grid = Grid::new("totals").min_row_height(16.0).spacing([14.0, 1.0]);
                    grid.show(ui, |ui| report.totals(ui, scene, tally.map(|it| it.threads)));
                },
            );
            let places = &mut column(ui, "places", inside(places));
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(places, |ui| report.costliest(ui, scene));
        }
        let shows_divergence = self.measure == Some(Measure::Divergence);
        self.counting.ui(&mut column(ui, "picture", picture), scene, shows_divergence);
    }

    fn command(&mut self, command: Command) -> bool {
        if command == Command::ToggleHeat {
            let turned_on = self.last_measure.unwrap_or(Measure::Static);
            self.last_measure = self.measure;
            self.measure = self.measure.is_none().then_some(turned_on);
        }
        command == Command::ToggleHeat
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        None
    }
}
