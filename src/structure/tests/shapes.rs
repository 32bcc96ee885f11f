//! Common graphs come out as a person would write them.

use super::oracle::checked;
use super::text::{parse_graph, print_tree};

#[track_caller]
fn check(graph: &str, expected: &str) {
    assert_eq!(print_tree(&checked(&parse_graph(graph))), expected);
}

#[test]
fn branches_become_ifs() {
    check("0:1,2 1:3 2:3 3:", "0 if c0 {1} else {2} 3 return");
    check("0:1,2' 1:2'' 2:", "0 if c0 {1 e1.0} else {e0.1} 2 return");
}

#[test]
fn an_empty_then_is_negated_away_and_unreachable_blocks_are_left_out() {
    check("0:2,1 1:2 2: 3:2", "0 if !c0 {1} 2 return");
}

#[test]
fn short_circuits_become_one_condition() {
    check("0:1,3 1e:2,3 2:3 3:", "0 if (c0 && c1) {2} 3 return");
    check("0:2,1 1e:2,4 2e:3,4 3:5 4:5 5:", "0 if ((c0 || c1) && c2) {3} else {4} 5 return");
}

#[test]
fn edges_with_different_phi_values_do_not_fold() {
    check("0:1,3' 1e:2,3'' 2:3 3:", "0 if c0 {1 if c1 {2} else {e1.1}} else {e0.1} 3 return");
}

#[test]
fn a_shared_else_is_guarded_and_the_merge_after_it_is_not() {
    check("0:1,3 1:2,3 2:4 3:4 4:", "0 s0=0 if c0 {1 if c1 {2 s0=1}} if s0!=1 {3} 4 return");
}

#[test]
fn regions_on_either_side_of_a_barrier_have_their_own_selectors() {
    check(
        "0:1,2 1:3,2 2:3 3!:4,5 4:6,5 5:6 6:",
        "0 s0=0 if c0 {1 if c1 {s0=1}} if s0!=1 {2} 3 s1=0 if c3 {4 if c4 {s1=1}} if s1!=1 {5} 6 return",
    );
}

#[test]
fn a_selector_is_not_set_under_a_condition_that_does_not_decide_it() {
    check(
        "0:1,4 1:2,3 2:5 3:5 4:5,6 5!:6 6:",
        "0 s0=0 if c0 {1 if c1 {2} else {3}} else {4 if !c4 {s0=1}} if s0!=1 {5} 6 return",
    );
}

#[test]
fn successive_early_returns_share_a_flag() {
    check(
        "0:1,2 1:5',2 2:3,4 3:5',4 4:5 5:",
        "0 s0=0 if c0 {1 if c1 {e1.0 s0=1}} if s0!=1 {2 if c2 {3 if c3 {e3.0 s0=1}} if s0!=1 {4}} 5 return",
    );
}

#[test]
fn cases_with_one_target_are_one_arm() {
    check("0:1,2,1,3 1:3 2:3 3:", "0 switch {[0, 2] {1} [1] {2} [3] {}} 3 return");
}

#[test]
fn cases_that_are_fallen_into_follow_the_switch() {
    check(
        "0:1,2,3,4 1:2 2:3 3:4 4:",
        "0 s0=0 switch {[0] {1 s0=1} [1] {s0=1} [2] {s0=2} [3] {}} if s0==1 {2 s0=2} if s0==2 {3} 4 return",
    );
}

#[test]
fn simple_loops_need_no_else_and_no_continue() {
    check("0:1' 1:1'',2 2:", "0 e0.0 loop {1 if !c1 {break} e1.0} 2 return");
    check("0:1,2 1:0 2:", "loop {0 if !c0 {break} 1} 2 return");
    check("0:0", "loop {0}");
}

#[test]
fn movable_exit_paths_go_inside_the_loop() {
    check("0:1,2 1:3 2:0,3 3:", "loop {0 if c0 {1 break} 2 if !c2 {break}} 3 return");
    check("0:1,2 1: 2:0,3 3:4 4:", "loop {0 if c0 {1 return} 2 if !c2 {break}} 3 4 return");
}

#[test]
fn a_wave_op_outside_the_cycle_stays_after_the_loop() {
    check(
        "0:1,2 1!:3 2:0,3 3:",
        "s0=0 loop {0 if c0 {s0=1 break} 2 if !c2 {break}} if s0==1 {1} 3 return",
    );
}

#[test]
fn a_latch_becomes_continuing_when_that_saves_a_selector() {
    check(
        "0:1,2 1:4,2 2:4 3: 4:0',3'",
        "loop {0 if c0 {1 if c1 {continue}} 2} continuing {4} until !c4 [e4.1 e4.0] 3 return",
    );
}

#[test]
fn a_loop_with_a_barrier_has_no_continue() {
    check(
        "0:1,2 1:4,2 2:4 3: 4!:0',3'",
        "loop {0 s0=0 if c0 {1 if c1 {s0=1}} if s0!=1 {2} 4 if !c4 {e4.1 break} e4.0} 3 return",
    );
}

#[test]
fn a_loop_is_left_after_its_switch() {
    check(
        "0:1,2,3 1:3 2:4 3!:0 4:",
        "loop {0 s0=0 switch {[0] {1} [1] {s0=1} [2] {}} if s0==1 {break} 3} 2 4 return",
    );
}

#[test]
fn leaving_two_loops_takes_one_flag() {
    check(
        "0:1 1:4,2 2:1,3 3:0,4 4:",
        "loop {0 s0=0 loop {1 if c1 {s0=1 break} 2 if !c2 {break}} if s0==1 {break} 3 if !c3 {break}} 4 return",
    );
}

#[test]
fn a_cycle_with_two_entries_gets_a_dispatch() {
    check(
        "0:1,2 1:2,3 2:1 3:",
        "0 if c0 {s0=0} else {s0=1} loop {if s0==1 {2 s0=0} else {1 if !c1 {break} s0=1}} 3 return",
    );
}
