//! Static counts and live registers.

use crate::cost::{Costs, Kind};
use crate::{Document, InstructionId};

fn counted() -> Document {
    Document::from_bytes(include_bytes!("../../../fixtures/diff/counted.dxil")).unwrap()
}

#[test]
fn every_instruction_is_of_one_kind() {
    let document = counted();
    let counts = document.cost(&document.entries()[0]).counts;
    assert_eq!(Kind::ALL.map(|kind| counts[kind]), [9, 1, 3, 3, 1, 0, 0, 2, 15]);
    assert_eq!(
        Kind::ALL.iter().map(|&kind| counts[kind]).sum::<u64>(),
        document.instruction_count() as u64
    );
}

#[test]
fn a_value_is_live_from_its_definition_to_its_last_use_and_around_loops() {
    let document = counted();
    let functions =
        document.entry_point(&document.entries()[0]).reached_functions(document.module());
    let (costs, function) = (Costs::new(document.module()), functions[0].0);
    let live: Vec<_> =
        (0..).map_while(|index| Some(costs.get(InstructionId { function, index })?.live)).collect();
    // Handles take nothing, and a sample only the one component that is used.
    assert_eq!(live[..16], [0, 0, 0, 1, 2, 2, 2, 3, 3, 2, 3, 3, 2, 3, 3, 2]);
    // In the loop: the index, the bound, the value and the counter, and then the condition.
    assert_eq!(live[16..24], [3, 3, 3, 4, 4, 4, 5, 4]);
    assert_eq!(live.last(), Some(&0));
    let cost = costs.total(&functions);
    assert_eq!((cost.peak_live, cost.peak_at), (5, Some(InstructionId { function, index: 22 })));
}
