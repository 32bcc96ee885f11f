//! Icons, drawn as strokes because the embedded fonts have none. Each status has its own shape.

use std::f32::consts::TAU;

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2, vec2};

use super::Palette;
use crate::document::Status;
use crate::finding::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Good,
    Error,
    Warning,
    Note,
    Pending,
    Skipped,
    Close,
    Find,
    Copy,
    Export,
    Edit,
    Up,
    Down,
    Right,
    Left,
    DoubleRight,
    DoubleLeft,
    ToEnd,
    ToStart,
    Dot,
    Folder,
    Plus,
    Minus,
    Fit,
    Theme,
    Keyboard,
    Sidebar,
    Maximise,
    Restore,
    Prompt,
}

impl From<Severity> for Icon {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Note => Self::Note,
            Severity::Warning => Self::Warning,
            Severity::Error => Self::Error,
        }
    }
}

impl From<Status> for Icon {
    fn from(status: Status) -> Self {
        if status == Status::Ok { Self::Good } else { Self::Error }
    }
}

impl Icon {
    pub const SIZE: f32 = 14.0;

    pub fn color(self, palette: &Palette) -> Color32 {
        match self {
            Self::Good => palette.good,
            Self::Error => palette.error,
            Self::Warning => palette.warning,
            Self::Note => palette.accent,
            Self::Pending | Self::Skipped => palette.weak,
            _ => palette.text,
        }
    }

    pub fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        let stroke = Stroke::new(1.3, color);
        let points = |path: &[(f32, f32)]| path.iter().map(|&(x, y)| center + vec2(x, y)).collect();
        let line = |path: &[(f32, f32)]| {
            painter.add(Shape::line(points(path), stroke));
        };
        let outline = |path: &[(f32, f32)]| {
            painter.add(Shape::closed_line(points(path), stroke));
        };
        let frame = |x0, y0, x1, y1| outline(&[(x0, y0), (x1, y0), (x1, y1), (x0, y1)]);
        let dot = |x, y| {
            painter.circle_filled(center + vec2(x, y), 0.95, color);
        };
        let ring = |offset: f32, radius: f32| {
            painter.circle_stroke(center + Vec2::splat(offset), radius, stroke);
        };
        let cross = |arm: f32| {
            line(&[(-arm, -arm), (arm, arm)]);
            line(&[(-arm, arm), (arm, -arm)]);
        };
        match self {
            Self::Good => line(&[(-5.0, 0.5), (-1.5, 4.0), (5.0, -4.0)]),
            Self::Error => {
                ring(0.0, 5.5);
                cross(2.5);
            }
            Self::Warning => {
                outline(&[(0.0, -5.5), (6.0, 5.0), (-6.0, 5.0)]);
                line(&[(0.0, -1.8), (0.0, 1.3)]);
                dot(0.0, 3.0);
            }
            Self::Note => {
                ring(0.0, 5.5);
                line(&[(0.0, -0.8), (0.0, 3.2)]);
                dot(0.0, -2.7);
            }
            Self::Pending => [-4.0, 0.0, 4.0].into_iter().for_each(|x| dot(x, 0.0)),
            Self::Skipped | Self::Minus => line(&[(-4.5, 0.0), (4.5, 0.0)]),
            Self::Close => cross(3.5),
            Self::Find => {
                ring(-1.5, 3.8);
                line(&[(1.5, 1.5), (5.5, 5.5)]);
            }
            Self::Copy => {
                frame(-2.5, -2.5, 5.5, 5.5);
                line(&[(-5.5, 2.5), (-5.5, -5.5), (2.5, -5.5)]);
            }
            Self::Export => {
                line(&[(0.0, -6.0), (0.0, 2.0)]);
                line(&[(-3.0, -1.0), (0.0, 2.0), (3.0, -1.0)]);
                line(&[(-5.5, 2.0), (-5.5, 5.5), (5.5, 5.5), (5.5, 2.0)]);
            }
            Self::Edit => {
                outline(&[(-5.5, 5.5), (-4.5, 2.0), (3.0, -5.5), (5.5, -3.0), (-2.0, 4.5)]);
                line(&[(1.2, -3.7), (3.7, -1.2)]);
            }
            Self::Up => line(&[(-4.0, 2.0), (0.0, -2.0), (4.0, 2.0)]),
            Self::Down => line(&[(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)]),
            Self::Right => line(&[(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)]),
            Self::Left => line(&[(2.0, -4.0), (-2.0, 0.0), (2.0, 4.0)]),
            Self::DoubleRight | Self::DoubleLeft => {
                let side = if self == Self::DoubleRight { 1.0 } else { -1.0 };
                for x in [-4.5, 0.5] {
                    line(&[(side * x, -4.0), (side * (x + 4.0), 0.0), (side * x, 4.0)]);
                }
            }
            Self::ToEnd | Self::ToStart => {
                let side = if self == Self::ToEnd { 1.0 } else { -1.0 };
                outline(&[(side * -4.5, -4.5), (side * 2.0, 0.0), (side * -4.5, 4.5)]);
                line(&[(side * 4.5, -4.5), (side * 4.5, 4.5)]);
            }
            Self::Dot => drop(painter.circle_filled(center, 4.5, color)),
            Self::Folder => {
                outline(&[
                    (-6.0, -4.5),
                    (-1.5, -4.5),
                    (0.0, -2.5),
                    (6.0, -2.5),
                    (6.0, 4.5),
                    (-6.0, 4.5),
                ]);
            }
            Self::Plus => {
                line(&[(-4.5, 0.0), (4.5, 0.0)]);
                line(&[(0.0, -4.5), (0.0, 4.5)]);
            }
            Self::Fit => {
                for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                    line(&[(2.0 * x, 5.5 * y), (5.5 * x, 5.5 * y), (5.5 * x, 2.0 * y)]);
                }
            }
            Self::Theme => {
                ring(0.0, 5.5);
                let half =
                    (-4..=4).map(|step| center + 5.5 * Vec2::angled(step as f32 * TAU / 16.0));
                painter.add(Shape::convex_polygon(half.collect(), color, Stroke::NONE));
            }
            Self::Keyboard => {
                frame(-7.5, -4.5, 7.5, 4.5);
                [-4.5, -1.5, 1.5, 4.5].into_iter().for_each(|x| dot(x, -1.5));
                line(&[(-3.5, 1.8), (3.5, 1.8)]);
            }
            Self::Maximise => frame(-4.5, -4.5, 4.5, 4.5),
            Self::Restore => {
                frame(-5.5, -4.5, 5.5, 4.5);
                line(&[(0.0, -4.5), (0.0, 4.5)]);
                line(&[(0.0, 0.0), (5.5, 0.0)]);
            }
            Self::Prompt => {
                line(&[(-5.5, -4.0), (-1.5, 0.0), (-5.5, 4.0)]);
                line(&[(0.5, 4.0), (6.0, 4.0)]);
            }
            Self::Sidebar => {
                frame(-6.5, -5.5, 6.5, 5.5);
                line(&[(-2.0, -5.5), (-2.0, 5.5)]);
            }
        }
    }
}
