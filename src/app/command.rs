//! What the user can ask for. One table gives the keys, the tooltips, the palette and the help.

use eframe::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, PointerButton};

const NONE: Modifiers = Modifiers::NONE;
const ALT: Modifiers = Modifiers::ALT;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

macro_rules! commands {
    ($($variant:ident $($modifiers:ident $key:ident)? $label:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command {
            $($variant,)*
        }

        impl Command {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self {
                    $(Self::$variant => {
                        None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?
                    })*
                }
            }
        }
    };
}

// variant, modifiers and key if it has any, label
commands! {
    Open COMMAND O "Open files";
    OpenFolder COMMAND K "Open a folder";
    Reload COMMAND R "Reload the file";
    Close COMMAND W "Close the file";
    NextFile COMMAND PageDown "Next file";
    PreviousFile COMMAND PageUp "Previous file";
    ShowTable ALT Home "Back to the folder's table";
    Export COMMAND S "Export the active pane, or save its edit";
    Find COMMAND F "Find in the active pane";
    NextMatch NONE F3 "Next match";
    PreviousMatch SHIFT F3 "Previous match";
    NextFinding NONE F8 "Next finding";
    PreviousFinding SHIFT F8 "Previous finding";
    NextPane NONE F6 "Next pane";
    SwitchView COMMAND_SHIFT G "Switch between graph and tree";
    ToggleSidebar COMMAND B "Show or hide the side bar";
    ToggleDock COMMAND J "Show or hide the bottom tabs";
    ShowMatrix COMMAND M "Show the matrix";
    ShowDebugger COMMAND D "Show the debugger";
    ToggleDiff COMMAND E "Show or hide the diff";
    ToggleHeat COMMAND H "Show the cost, and turn its heat on or off";
    ToggleTheme COMMAND T "Switch the theme";
    LayOutForReading COMMAND Num1 "Layout for reading";
    LayOutForDebugging COMMAND Num2 "Layout for debugging";
    LayOutForComparing COMMAND Num3 "Layout for comparing";
    Maximise COMMAND_SHIFT M "Maximise the active pane, or show the others";
    ClosePane "Close the active pane";
    ResetLayout "Reset the layout";
    Palette COMMAND P "Command palette";
    Help NONE F1 "Keyboard shortcuts";
    Quit COMMAND Q "Quit";
    GoToDefinition NONE F12 "Go to the definition";
    ListUses SHIFT F12 "List the uses";
    NextUse COMMAND_SHIFT ArrowDown "Next use";
    PreviousUse COMMAND_SHIFT ArrowUp "Previous use";
    GoToLine COMMAND G "Go to a line";
    GoBack ALT ArrowLeft "Go back";
    GoForward ALT ArrowRight "Go forward";
    SliceBackward ALT B "Slice: all that feeds it";
    SliceForward ALT F "Slice: all that it feeds";
    Rename NONE F2 "Rename";
    AddNote SHIFT F2 "Add a note";
    ExportMarkup "Export names and notes";
    ImportMarkup "Import names and notes";
    Fold COMMAND_SHIFT OpenBracket "Fold";
    Unfold COMMAND_SHIFT CloseBracket "Unfold";
    FoldAll ALT Num0 "Fold or unfold all";
    WrapLines ALT Z "Wrap lines";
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
    GoToStore COMMAND F12 "Go to the store that the latest load read";
}

impl Command {
    /// Consumes the shortcuts pressed in this frame.
    pub fn pressed(context: &Context) -> Vec<Self> {
        let mut all: Vec<_> =
            Self::ALL.iter().filter_map(|&it| Some((it, it.shortcut()?))).collect();
        // egui lets `F3` match `Shift+F3` and `Alt+F3` too, so those go first.
        all.sort_by_key(|(_, keys)| (!keys.modifiers.shift, !keys.modifiers.alt));
        // On macOS, Option types letters and moves by words.
        let is_typing = context.os().is_mac() && context.egui_wants_keyboard_input();
        all.retain(|(command, keys)| !(is_typing && keys.modifiers.alt && command.navigates()));
        context.input_mut(|input| {
            input.events.iter_mut().for_each(unshift_bracket);
            all.retain(|(_, keys)| input.consume_shortcut(keys));
            // A letter comes as text too, even with Alt.
            if all.iter().any(|(_, keys)| keys.modifiers.alt) {
                input.events.retain(|event| !matches!(event, Event::Text(_)));
            }
            let buttons =
                [(PointerButton::Extra1, Self::GoBack), (PointerButton::Extra2, Self::GoForward)];
            let clicked =
                buttons.into_iter().filter(|(button, _)| input.pointer.button_pressed(*button));
            all.into_iter().map(|(command, _)| command).chain(clicked.map(|it| it.1)).collect()
        })
    }

    /// Whether it is one of those for reading code, which come before the debugger's.
    pub fn navigates(self) -> bool {
        self as usize >= Self::GoToDefinition as usize && !self.steps()
    }

    /// Whether it is one of the debugger's, which come last.
    pub fn steps(self) -> bool {
        self as usize >= Self::StepOver as usize
    }

    /// Empty for a command without a key.
    pub fn keys(self, context: &Context) -> String {
        let keys = self.shortcut().map(|it| context.format_shortcut(&it)).unwrap_or_default();
        keys.replace("OpenBracket", "[").replace("CloseBracket", "]")
    }
}

/// With Shift, most systems report a bracket's key as the brace.
fn unshift_bracket(event: &mut Event) {
    match event {
        Event::Key { key: key @ Key::OpenCurlyBracket, .. } => *key = Key::OpenBracket,
        Event::Key { key: key @ Key::CloseCurlyBracket, .. } => *key = Key::CloseBracket,
        _ => {}
    }
}
