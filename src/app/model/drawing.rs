//! A laid-out graph as SVG, and the same graph as DOT for Graphviz to lay out.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::diagram::Node;
use super::{Layout, Route};
use crate::app::code::{CodeText, Language};
use crate::app::dialog::Forms;

const MARGIN: f32 = 60.0;
/// So many characters fit into a node's two lines. The node's `<title>` has all.
const TITLE_LENGTH: usize = 14;
const DETAIL_LENGTH: usize = 20;
// Attributes, because some programs that read SVG ignore style sheets.
const TEXT: &str = r##"font-family="sans-serif" font-size="10" fill="#596475""##;
const NAME: &str = r##"font-family="monospace" font-size="12" fill="#0b4fa8""##;
const BLOCK: &str = r##"rx="5" fill="#f2f4f7" stroke="#8e98a8""##;
const FOLDED: &str = r##"rx="5" fill="#e4e8ee" stroke="#8e98a8" stroke-width="2""##;

pub struct Drawings {
    pub svg: Arc<CodeText>,
    dot: String,
}

impl Drawings {
    pub fn new(nodes: &[Node], layout: &Layout) -> Self {
        Self {
            svg: Arc::new(CodeText::new(svg(nodes, layout), Language::Outline)),
            dot: dot(nodes, layout),
        }
    }
}

impl Forms for Drawings {
    fn file_contents(&self, name: &Path) -> Cow<'_, [u8]> {
        let is_dot = name
            .extension()
            .is_some_and(|it| ["dot", "gv"].iter().any(|dot| it.eq_ignore_ascii_case(dot)));
        if is_dot { self.dot.as_bytes() } else { self.svg.as_str().as_bytes() }.into()
    }
}

fn label<'a>(nodes: &'a [Node], route: &Route) -> &'a str {
    &nodes[route.from].exits[route.port].label
}

fn colour(nodes: &[Node], route: &Route) -> &'static str {
    match label(nodes, route) {
        _ if route.is_back => "#8431c2",
        "true" => "#15773a",
        "false" => "#b5430e",
        _ => "#596475",
    }
}

fn xml(text: &str, length: usize) -> String {
    let is_cut = text.chars().count() > length;
    let kept = text.chars().take(length - usize::from(is_cut)).chain(is_cut.then_some('…'));
    kept.collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn svg(nodes: &[Node], layout: &Layout) -> String {
    let bounds = layout.bounds.expand(MARGIN);
    let ([x, y], [width, height]) =
        (<[f32; 2]>::from(bounds.min.round()), <[f32; 2]>::from(bounds.size().ceil()));
    let size = format!(r#"width="{width}" height="{height}""#);
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" {size} {TEXT}>"#
        ),
        format!(r#"<rect x="{x}" y="{y}" {size} fill="white"/>"#),
    ];
    for route in &layout.routes {
        let (Some(start), Some(end)) = (route.points.first(), route.points.last()) else {
            continue;
        };
        let (colour, dashes) = (colour(nodes, route), if route.is_back { "6 3" } else { "none" });
        for piece in route.points.chunks(if route.is_cut { 2 } else { usize::MAX }) {
            let points: Vec<_> =
                piece.iter().map(|it| format!("{:.1},{:.1}", it.x, it.y)).collect();
            let points = points.join(" ");
            lines.push(format!(
                r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-dasharray="{dashes}"/>"#
            ));
        }
        lines.push(format!(r#"<path d="M{:.1} {:.1}l-4 -7h8z" fill="{colour}"/>"#, end.x, end.y));
        let target =
            if route.is_cut { format!(" to {}", nodes[route.to].title) } else { String::new() };
        let text = xml(&format!("{}{target}", label(nodes, route)), usize::MAX);
        let (x, y, anchor) = match nodes[route.from].exits.len() > 2 && !route.is_cut {
            true => (end.x + 6.0, end.y - 4.0, "start"),
            false if start.x < layout.nodes[route.from].center().x => {
                (start.x - 4.0, start.y + 11.0, "end")
            }
            false => (start.x + 4.0, start.y + 11.0, "start"),
        };
        if !text.is_empty() {
            lines.push(format!(
                r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#
            ));
        }
    }
    for (node, rect) in nodes.iter().zip(&layout.nodes) {
        let look = if node.is_folded() { FOLDED } else { BLOCK };
        let whole = xml(&format!("{}, {}", node.title, node.summary()), usize::MAX);
        let is_plain = node.is_folded() || node.notable.is_empty();
        let detail = xml(if is_plain { &node.size } else { &node.notable }, DETAIL_LENGTH);
        let title = xml(&node.title, TITLE_LENGTH);
        lines.extend([
            format!(r#"<g transform="translate({:.1} {:.1})">"#, rect.left(), rect.top()),
            format!(
                r#"<title>{whole}</title><rect width="{}" height="{}" {look}/>"#,
                rect.width(),
                rect.height()
            ),
            format!(
                r#"<text {NAME} x="7" y="16">{title}</text><text x="7" y="31">{detail}</text></g>"#
            ),
        ]);
    }
    lines.join("\n") + "\n</svg>\n"
}

fn dot(nodes: &[Node], layout: &Layout) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
    let mut lines =
        vec!["digraph {".to_owned(), "  node [shape=box, fontname=monospace];".to_owned()];
    for (index, node) in nodes.iter().enumerate() {
        let (title, summary) = (escaped(&node.title), escaped(&node.summary()));
        let shape = if node.is_folded() { ", shape=box3d" } else { "" };
        lines.push(format!(r#"  n{index} [label="{title}\n{summary}"{shape}];"#));
    }
    for route in &layout.routes {
        let (label, colour) = (escaped(label(nodes, route)), colour(nodes, route));
        let style = if route.is_back { ", style=dashed" } else { "" };
        lines.push(format!(
            r#"  n{} -> n{} [label="{label}", color="{colour}"{style}];"#,
            route.from, route.to
        ));
    }
    lines.join("\n") + "\n}\n"
}
