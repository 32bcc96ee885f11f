//! Random graphs behave the same before and after structuring.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::oracle::{checked, dominators_of};
use super::text::exit_with;
use crate::structure::*;

/// A target is a distance from its block: up to `back` before it and `ahead` after it.
fn graphs(blocks: std::ops::Range<usize>, back: i64, ahead: i64) -> impl Strategy<Value = Graph> {
    let distance = prop_oneof![6 => 1..=2i64, 3 => 1..=ahead, 2 => (1 - back)..=1];
    let edge = (distance, prop_oneof![3 => Just(0), 1 => 0..3u32]);
    let edges = prop_oneof![1 => Just(0), 8 => Just(1), 20 => Just(2), 3 => 3..6usize];
    let block =
        (proptest::collection::vec(edge, 5), edges, any::<bool>(), proptest::bool::weighted(0.9));
    proptest::collection::vec(block, blocks).prop_map(|blocks| {
        let last = blocks.len() as i64;
        let mut graph = Graph::default();
        for (index, (edges, count, expression_only, movable)) in (0..).zip(blocks) {
            let edge = |(distance, class): (i64, u32)| Edge {
                target: BlockIndex((index + distance).clamp(0, last) as u32),
                arguments: ArgumentClass(class),
            };
            let exit = exit_with(edges.into_iter().take(count).map(edge).collect());
            graph.blocks.push(Block { exit, expression_only, movable });
        }
        graph.blocks.push(Block { exit: Exit::Leave, expression_only: false, movable: true });
        graph
    })
}

fn reachable_without(graph: &Graph, removed: Option<BlockIndex>) -> Vec<bool> {
    let mut seen = vec![false; graph.blocks.len()];
    let mut stack = vec![BlockIndex::ENTRY];
    while let Some(block) = stack.pop() {
        if Some(block) != removed && !std::mem::replace(&mut seen[block.index()], true) {
            stack.extend(graph.blocks[block.index()].exit.edges().map(|edge| edge.target));
        }
    }
    seen
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn acyclic_graphs_keep_their_behaviour(graph in graphs(0..24, 0, 8)) {
        prop_assert!(!checked(&graph).irreducible);
    }

    #[test]
    fn graphs_with_short_cycles_keep_their_behaviour(graph in graphs(0..24, 4, 5)) {
        checked(&graph);
    }

    #[test]
    fn tangled_graphs_keep_their_behaviour(graph in graphs(0..24, 16, 16)) {
        let dominators = dominators_of(&graph);
        let order = dominators.reverse_postorder();
        let enters_a_cycle_sideways = order.iter().enumerate().any(|(position, &block)| {
            let mut targets = graph.blocks[block.index()].exit.edges().map(|edge| edge.target);
            targets.any(|target| order[..position].contains(&target) && !dominators.dominates(target, block))
        });
        prop_assert_eq!(checked(&graph).irreducible, enters_a_cycle_sideways);
    }

    #[test]
    fn a_block_on_every_path_is_never_guarded(graph in graphs(0..24, 0, 5)) {
        let tree = structure(&graph);
        for block in (0..graph.blocks.len() as u32).map(BlockIndex) {
            let mut bypass = graph.blocks.iter().zip(reachable_without(&graph, Some(block)));
            if !graph.blocks[block.index()].expression_only && !bypass.any(|(end, is_reached)| is_reached && end.exit == Exit::Leave) {
                prop_assert!(tree.nodes(tree.root).contains(&Node::Block(block)), "{block:?}");
            }
        }
    }

    #[test]
    fn a_block_dominates_those_that_its_removal_cuts_off(graph in graphs(0..16, 8, 8)) {
        let dominators = dominators_of(&graph);
        let reachable = reachable_without(&graph, None);
        for above in (0..graph.blocks.len() as u32).map(BlockIndex) {
            for (below, remains) in (0..).map(BlockIndex).zip(reachable_without(&graph, Some(above))) {
                prop_assert_eq!(dominators.dominates(above, below), reachable[below.index()] && !remains);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn graphs_deep_enough_to_be_hoisted_keep_their_behaviour(graph in graphs(300..600, 2, 400)) {
        checked(&graph);
    }
}
