//! What counts as agreement. The second engine is the interpreter again, with its results changed.

use super::{Cause, Comparison, Inputs};
use crate::document::{Document, Prepared, survey};
use crate::interp::{self, Disturbance, Settings};
use crate::profile::Options;
use crate::run::{Outputs, Recipe, Schema, Tolerance, Verdict};

fn compare(name: &str, other: &Settings, change: impl FnOnce(&mut Outputs)) -> Comparison {
    let document =
        Document::open(format!("{}/fixtures/generated/{name}.dxil", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let stages = [(&document, &document.entries()[0])];
    let surveys = survey(&stages);
    let Recipe { seed, size } = Recipe::default();
    let description = Inputs::generate(&stages, seed, size.width).unwrap().0;
    let setup = Prepared::untranslated(&description, &stages, &Options::default()).unwrap();
    let shaders = [document.for_interpreter(stages[0].1)];
    let mut outputs = interp::run(&shaders, &setup, other).unwrap().outputs;
    change(&mut outputs);
    let inputs = (&setup, &Schema::all(&setup, &surveys)[..]);
    Comparison::new(&shaders, inputs, &outputs, &Settings::default(), Tolerance::default()).unwrap()
}

fn verdict_with_word(name: &str, word: usize, change: impl FnOnce(u32) -> u32) -> Verdict {
    let comparison = compare(name, &Settings::default(), |outputs| {
        let place = &mut outputs.views[0].1.0.as_chunks_mut().0[word];
        *place = change(u32::from_le_bytes(*place)).to_le_bytes();
    });
    assert_eq!(comparison.causes, []);
    comparison.agreement.verdict()
}

#[test]
fn floats_have_a_tolerance_and_integers_have_none() {
    let float = |change: fn(f32) -> f32| {
        verdict_with_word("halve", 3, |it| change(f32::from_bits(it)).to_bits())
    };
    assert_eq!(float(|it| it * 1.0009), Verdict::Agree);
    for change in [|it| it + 0.0006, |it: f32| -it, |_| f32::NAN, |_| f32::INFINITY] {
        assert_eq!(float(change), Verdict::Differ);
    }
    assert_eq!(verdict_with_word("lanes", 2, |it| it + 1), Verdict::Differ);
    // A write where the other engine made none.
    assert_eq!(verdict_with_word("halve", 100, |_| 0), Verdict::Differ);
    assert_eq!(verdict_with_word("idle", 0, |it| it), Verdict::Inconclusive);
}

#[test]
fn appended_records_may_come_in_any_order_and_tickets_may_not() {
    let reversed = Settings { reverse: true, ..Settings::default() };
    let comparison = compare("race", &reversed, |_| ());
    let differing: Vec<_> =
        comparison.agreement.0.iter().map(|it| (&*it.buffer, it.differing)).collect();
    assert_eq!(differing, [("next", 0), ("tickets", 64), ("arrivals", 0)]);
    assert_eq!(comparison.causes, [Cause::Order(64)]);

    let comparison = compare("race", &Settings::default(), |outputs| outputs.counters[0].1 -= 1);
    let difference = comparison.agreement.0[2].differences[0].to_string();
    assert_eq!(difference, ".counter is 64 on the CPU and 63 on the GPU");
    assert_eq!(comparison.causes, []);
}

#[test]
fn rounding_and_derivatives_are_told_apart() {
    let flipped = compare("slopes", &Settings::default(), |outputs| outputs.views[0].1.0[0] ^= 4);
    assert!(matches!(flipped.causes[..], [Cause::Rounding(_)]), "{:?}", flipped.causes);
    let fine = Settings { has_fine_derivatives: true, ..Settings::default() };
    assert_eq!(compare("slopes", &fine, |_| ()).causes, [Cause::Derivatives]);
}

#[test]
fn a_vote_in_part_of_a_quad_is_undefined() {
    let comparison =
        compare("partial-vote", &Settings::default(), |outputs| outputs.views[0].1.0[12] ^= 1);
    assert_eq!(comparison.causes, [Cause::Undefined(1)]);
}

#[test]
fn a_pixel_that_depends_on_the_smaller_levels_of_a_cube_gets_a_hint() {
    let causes = compare("cube-seam", &Settings::default(), |it| add_to_target(it, 0.1)).causes;
    assert!(matches!(causes[..], [Cause::CubeLevel(_)]), "{causes:?}");
}

fn add_to_target(outputs: &mut Outputs, amount: f32) {
    let numbers = outputs.target.as_mut().unwrap().0.as_chunks_mut().0;
    numbers.iter_mut().for_each(|it| *it = (f32::from_le_bytes(*it) + amount).to_le_bytes());
}

#[test]
fn the_rounding_of_halves_explains_a_slight_difference_and_no_gross_one() {
    let rounded = Settings { disturbance: Some(Disturbance::Rounding(3)), ..Settings::default() };
    let causes = compare("half-shade", &rounded, |_| ()).causes;
    assert!(matches!(causes[..], [Cause::Rounding(_)]), "{causes:?}");
    assert_eq!(compare("half-shade", &rounded, |it| add_to_target(it, 0.5)).causes, []);
}

#[test]
fn an_estimated_mip_level_explains_a_slight_difference_and_no_gross_one() {
    let estimated = Settings { mip_level_error: 0.06, ..Settings::default() };
    let causes = compare("minified", &estimated, |_| ()).causes;
    assert!(matches!(causes[..], [Cause::MipLevel(_)]), "{causes:?}");
    assert_eq!(compare("minified", &estimated, |it| add_to_target(it, 0.5)).causes, []);
}
