//! What the user can ask for. One table gives the keys, the tooltips and the help schema.

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers};

macro_rules! commands {
    ($($variant:ident $modifiers:ident $key:ident $label:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command {
            $($variant,)*
        }

        impl Command {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }

            pub fn shortcut(self) -> KeyboardShortcut {
                match self {
                    $(Self::$variant => KeyboardShortcut::new(Modifiers::$modifiers, Key::$key),)*
                }
            }
        }
    };
}

// variant, modifier, key, label
commands! {
    Open COMMAND O "Open files";
    OpenFolder COMMAND K "Open a folder";
    Reload COMMAND R "Reload the file";
    Close COMMAND W "Close the file";
    NextFile COMMAND PageDown "Next file";
    PreviousFile COMMAND PageUp "Previous file";
    ShowTable ALT ArrowLeft "Back to the folder's table";
    Export COMMAND S "Export the active pane, or save its edit";
    Find COMMAND F "Find in the active pane";
    NextMatch NONE F3 "Next match";
    PreviousMatch SHIFT F3 "Previous match";
    NextFinding NONE F8 "Next finding";
    PreviousFinding SHIFT F8 "Previous finding";
    NextPane NONE F6 "Next pane";
    SwitchView COMMAND G "Switch between graph and tree";
    ToggleSidebar COMMAND B "Show or hide the side bar";
    ToggleDock COMMAND J "Show or hide the bottom tabs";
    ShowMatrix COMMAND M "Show the matrix";
    ShowDebugger COMMAND D "Show the debugger";
    ToggleDiff COMMAND E "Show or hide the diff";
    ToggleTheme COMMAND T "Switch the theme";
    Help NONE F1 "Keyboard shortcuts";
    Quit COMMAND Q "Quit";
    StepOver NONE F10 "Step over";
    StepOverBack SHIFT F10 "Step back over";
    StepInto NONE F11 "Step into";
    StepIntoBack COMMAND F11 "Step back into";
    StepOut SHIFT F11 "Step out";
    Step ALT ArrowDown "Step to the next instruction";
    StepBack ALT ArrowUp "Step back by an instruction";
    Continue NONE F5 "Run to the next breakpoint";
    ContinueBack SHIFT F5 "Run back to the last breakpoint";
    ToggleBreakpoint NONE F9 "Set or clear a breakpoint";
    RunToCursor COMMAND F10 "Run to the selection";
    RunToNan NONE F7 "Run to where a NaN or infinity arises";
    RunToDiscard SHIFT F7 "Run to the discard";
    RunToFlag NONE F4 "Run to an undefined value, a bad access or a race";
    GoToStore NONE F12 "Go to the store that the latest load read";
}

impl Command {
    /// Consumes the shortcuts pressed in this frame.
    pub fn pressed(context: &Context) -> Vec<Self> {
        // egui lets `F3` match `Shift+F3` too, so the shifted ones go first.
        let shifted = Self::ALL.iter().filter(|command| command.shortcut().modifiers.shift);
        context.input_mut(|input| {
            let all = shifted.chain(Self::ALL).copied();
            all.filter(|command| input.consume_shortcut(&command.shortcut())).collect()
        })
    }

    /// Whether it is one of the debugger's, which come last.
    pub fn steps(self) -> bool {
        self as usize >= Self::StepOver as usize
    }

    pub fn keys(self, context: &Context) -> String {
        context.format_shortcut(&self.shortcut())
    }
}
