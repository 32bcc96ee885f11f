mod depth;
mod oracle;
mod properties;
mod shapes;
mod text;
