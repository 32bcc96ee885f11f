//! The interpreter on several cores, and the reruns that follow a run.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::inputs::open;
use crate::document::{Document, Prepared, declarations, survey};
use crate::interp::{self, Inquiry, Invocation, Place, Settings};
use crate::profile::Options;
use crate::run::{Description, Recipe, Sender, Setup, Size, Work};

fn setup(document: &Document, size: u32) -> Setup {
    let stages = [(document, &document.entries()[0])];
    let recipe = Recipe { seed: 1, size: Size::square(size) };
    let description = Description::generate(
        &survey(&stages),
        &declarations(&stages),
        recipe,
        &[],
        Sender::Library,
    )
    .unwrap();
    Prepared::untranslated(&description, &stages, &Options::default()).unwrap()
}

fn of_64_groups(document: &Document) -> Setup {
    let mut setup = setup(document, 256);
    setup.work = Work::Dispatch([64, 1, 1]);
    setup
}

fn run(document: &Document, setup: &Setup, cores: usize) -> interp::Run {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
    let shader = document.for_interpreter(&document.entries()[0]);
    pool.install(|| interp::run(&[shader], setup, &Settings::default())).unwrap()
}

#[test]
fn results_and_reports_do_not_depend_on_the_number_of_cores() {
    for path in [
        "assets/examples/lit-pixel",
        "assets/examples/blur-compute",
        "fixtures/races/chain",
        "fixtures/races/collision",
        "fixtures/races/missing-barrier",
    ] {
        let document = open(path);
        let setup = setup(&document, 48);
        let [one, five] = [1, 5].map(|cores| run(&document, &setup, cores));
        assert!(one.writes > 0, "{path}");
        assert!(setup.final_buffers(&one.outputs) == setup.final_buffers(&five.outputs), "{path}");
        assert_eq!((one.steps, &one.reports), (five.steps, &five.reports), "{path}");
    }
}

#[test]
fn groups_that_need_earlier_writes_see_them() {
    let chained = |id: u32| if id < 160 { id } else { 156 + id % 4 + 1000 * (id / 4 - 39) };
    let cases: [(_, &dyn Fn(u32) -> u32); 2] =
        [("chain", &chained), ("reread", &|id| (id ^ 1) + 1000)];
    for (name, expected) in cases {
        let document = open(&format!("fixtures/races/{name}"));
        let setup = of_64_groups(&document);
        let run = run(&document, &setup, 3);
        let words = run.outputs.views[0].1.0.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it));
        assert_eq!(words.take(256).collect::<Vec<_>>(), (0..256).map(expected).collect::<Vec<_>>());
        assert_eq!(run.reports.len(), usize::from(name == "chain"));
    }
}

#[test]
fn after_a_run_a_thread_is_traced_without_the_other_groups() {
    let document = open("assets/examples/blur-compute");
    let (shaders, setup) =
        ([document.for_interpreter(&document.entries()[0])], setup(&document, 96));
    let run = run(&document, &setup, 2);
    let thread = Invocation::Thread([95, 95, 0]);
    let whole = interp::trace(&shaders, &setup, &Settings::default(), thread).unwrap();

    let cancel = Some(Arc::new(AtomicBool::new(true)));
    // A cancelled run ends within a few thousand steps, which are enough for one group only.
    let hurried = Settings { cancel, wave_size: Some(128), ..Settings::default() };
    assert!(interp::trace(&shaders, &setup, &hurried, thread).is_err());
    let hurried = Settings { authors: run.authors, ..hurried };
    let alone = interp::trace(&shaders, &setup, &hurried, thread).unwrap();
    let store =
        |trace: &interp::Trace| trace.value(trace.steps.len() - 3, trace.lane).collect::<Vec<_>>();
    assert_eq!((store(&alone).len(), store(&alone)), (4, store(&whole)));

    let buffer = setup.buffers.iter().position(|it| it.name == "blurred").unwrap();
    let start = setup.buffers[buffer].size() as u64 - 16;
    let place = Place { buffer: Some((crate::run::BufferId(buffer), 0)), bytes: start..start + 16 };
    let history = interp::history(&shaders, &setup, &hurried, Inquiry::Place(place)).unwrap();
    assert_eq!(history.writes.iter().map(|it| it.moment.invocation).collect::<Vec<_>>(), [thread]);
}

#[test]
fn a_thread_that_reads_another_groups_write_is_traced_after_that_group() {
    let document = open("fixtures/races/chain");
    let shaders = [document.for_interpreter(&document.entries()[0])];
    let setup = of_64_groups(&document);
    let settings = Settings { authors: run(&document, &setup, 2).authors, ..Settings::default() };
    let trace =
        interp::trace(&shaders, &setup, &settings, Invocation::Thread([164, 0, 0])).unwrap();
    assert_eq!(trace.value(trace.steps.len() - 2, trace.lane).next().unwrap().bits, 2156);
}
