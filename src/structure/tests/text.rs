//! Compact text forms of graphs and trees.

use crate::structure::*;

/// Parses blocks such as `0:1,2 1e:2,3' 2!:3 3:`. Each lists its targets; more than two make a switch.
/// `e` marks a block as expression-only and `!` as not movable; each `'` raises an edge's argument class.
pub fn parse_graph(text: &str) -> Graph {
    let parse_edge = |text: &str| Edge {
        target: BlockIndex(text.trim_end_matches('\'').parse().unwrap()),
        arguments: ArgumentClass(text.matches('\'').count() as u32),
    };
    let parse_block = |(index, text): (usize, &str)| {
        let (name, targets) = text.split_once(':').unwrap();
        assert_eq!(name.trim_end_matches(['e', '!']), index.to_string());
        let edges = targets.split_terminator(',').map(parse_edge).collect();
        Block {
            exit: exit_with(edges),
            expression_only: name.contains('e'),
            movable: !name.contains('!'),
        }
    };
    Graph { blocks: text.split_whitespace().enumerate().map(parse_block).collect() }
}

pub fn exit_with(edges: Vec<Edge>) -> Exit {
    match *edges {
        [] => Exit::Leave,
        [edge] => Exit::Jump(edge),
        [then, otherwise] => Exit::Branch { then, otherwise },
        [ref cases @ .., default] => Exit::Switch { cases: cases.to_vec(), default },
    }
}

/// Blocks print as their number, their conditions as `c0`, edges as `e0.1` and selectors as `s0`.
pub fn print_tree(tree: &Tree) -> String {
    body(tree, tree.root)
}

fn body(tree: &Tree, body: Body) -> String {
    tree.nodes(body).iter().map(|each| node(tree, each)).collect::<Vec<_>>().join(" ")
}

fn node(tree: &Tree, node: &Node) -> String {
    let optional = |word: &str, part: Body| {
        if part.is_empty() { String::new() } else { format!(" {word} {{{}}}", body(tree, part)) }
    };
    match node {
        Node::Block(block) => block.0.to_string(),
        Node::Edge(id) => edge(*id),
        Node::If { condition: test, then, otherwise } => {
            format!(
                "if {} {{{}}}{}",
                condition(test),
                body(tree, *then),
                optional("else", *otherwise)
            )
        }
        Node::Switch { arms, .. } => {
            let arms: Vec<_> = arms
                .iter()
                .map(|arm| format!("{:?} {{{}}}", arm.slots, body(tree, arm.body)))
                .collect();
            format!("switch {{{}}}", arms.join(" "))
        }
        Node::Loop { body: inner, continuing, break_if, .. } => {
            let until = break_if.as_ref().map_or(String::new(), |until| {
                let copies: Vec<_> =
                    until.leave.into_iter().chain(until.repeat).map(edge).collect();
                format!(" until {} [{}]", condition(&until.condition), copies.join(" "))
            });
            format!("loop {{{}}}{}{until}", body(tree, *inner), optional("continuing", *continuing))
        }
        Node::Break => "break".into(),
        Node::Continue => "continue".into(),
        Node::Leave(_) => "return".into(),
        Node::Select(selector, value) => format!("s{}={value}", selector.0),
    }
}

fn edge(id: EdgeId) -> String {
    format!("e{}.{}", id.from.0, id.slot)
}

fn condition(test: &Condition) -> String {
    let join = |terms: &[Condition], with| {
        format!("({})", terms.iter().map(condition).collect::<Vec<_>>().join(with))
    };
    match test {
        Condition::Branch { block, negated } => {
            format!("{}c{}", if *negated { "!" } else { "" }, block.0)
        }
        Condition::Selector { selector, value, negated } => {
            format!("s{}{}{value}", selector.0, if *negated { "!=" } else { "==" })
        }
        Condition::All(terms) => join(terms, " && "),
        Condition::Any(terms) => join(terms, " || "),
    }
}
