//! The system's clipboard. On X11 what was copied lasts only as long as this does.

#[derive(Default)]
pub struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.0.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.0.insert(clipboard))
    }

    pub fn text(&mut self) -> Option<String> {
        self.open().and_then(arboard::Clipboard::get_text).ok()
    }

    pub fn set_text(&mut self, text: &str) -> Result<(), arboard::Error> {
        self.open()?.set_text(text)
    }
}
