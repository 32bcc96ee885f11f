use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_diamond_has_true_on_the_left_and_its_merge_below() {
    let nodes = Layout::new(&[vec![2, 1], vec![3], vec![3], vec![]]).nodes;
    assert!(nodes[2].right() < nodes[1].left());
    assert!(nodes[0].bottom() < nodes[1].top() && nodes[1].bottom() < nodes[3].top());
}

#[test]
fn loops_and_self_loops_are_back_edges() {
    let layout = Layout::new(&[vec![1], vec![1, 2], vec![1, 3], vec![]]);
    let back = layout.routes.iter().filter(|route| route.is_back);
    assert_eq!(back.map(|route| (route.from, route.to)).collect::<Vec<_>>(), [(1, 1), (2, 1)]);
}

#[test]
fn a_long_chain_of_early_exits_stays_linear() {
    let count = 3000;
    let mut successors: Vec<_> = (0..count).map(|node| vec![count, node + 1]).collect();
    successors.push(Vec::new());
    let layout = Layout::new(&successors);
    assert!(layout.routes.iter().map(|route| route.points.len()).sum::<usize>() < 40 * count);
    assert_eq!(layout.nodes_in(layout.nodes[1500]).collect::<Vec<_>>(), [1500]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn nothing_overlaps_a_block(
        successors in prop::collection::vec(prop::collection::vec(0..12_usize, 0..4), 12),
    ) {
        let Layout { nodes, routes, .. } = Layout::new(&successors);
        prop_assert_eq!(routes.len(), successors.concat().len());
        for (index, node) in nodes.iter().enumerate() {
            prop_assert!(nodes[..index].iter().all(|other| !other.intersects(*node)));
            let mut points = routes.iter().flat_map(|route| &route.points);
            prop_assert!(points.all(|&point| !node.shrink(0.5).contains(point)));
        }
    }
}
