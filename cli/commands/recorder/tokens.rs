//! Cutting C++ into tokens, without comments, literals and `#if 0`.
//!
//! It works on bytes, because a patch has to repeat a file's comments in their own encoding.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A word, `::`, `->` or any other single sign.
    Code,
    Include,
    If,
    /// `#elif` too.
    Else,
    Endif,
    OtherDirective,
}

/// A directive is one token, with the end of its line.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub start: usize,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.text.windows(text.len()).any(|part| part == text.as_bytes())
    }

    pub fn is_word(&self) -> bool {
        self.text.first().is_some_and(|&byte| is_in_word(byte))
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let mut reader = Reader { text, at: 0, is_utf8: str::from_utf8(text).is_ok() };
    let mut tokens = Vec::new();
    // How many `#if`s deep the reader is, counted from an `#if 0`.
    let mut dead = 0_usize;
    while reader.at < text.len() {
        let Some(mut token) = reader.step() else { continue };
        let mut is_never = false;
        if token.is("#") {
            (token, is_never) = reader.directive(token.start);
        }
        match (token.kind, dead) {
            (Kind::If, _) if dead > 0 || is_never => dead += 1,
            (_, 0) => tokens.push(token),
            (Kind::Endif, _) => dead -= 1,
            (Kind::Else, 1) => {
                dead = 0;
                tokens.push(Token { kind: Kind::If, ..token });
            }
            _ => {}
        }
    }
    tokens
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    is_utf8: bool,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Passes at least one byte.
    fn step(&mut self) -> Option<Token<'a>> {
        let start = self.at;
        match self.rest() {
            [b'/', b'/', ..] => self.pass_line_until(b'\n'),
            [b'/', b'*', ..] => self.pass_through(2, b"*/"),
            [quote @ (b'"' | b'\''), ..] => {
                self.at += 1;
                self.pass_line_until(*quote);
                self.at += usize::from(self.rest().first() == Some(quote));
            }
            [b'\\', ..] => self.pass_escape(),
            [b':', b':', ..] | [b'-', b'>', ..] => return Some(self.take(2)),
            rest @ [first, ..] if is_in_word(*first) => {
                let goes_on =
                    |&byte: &u8| is_in_word(byte) || first.is_ascii_digit() && byte == b'\'';
                let word = self.take(rest.iter().take_while(|byte| goes_on(byte)).count());
                let is_raw = ["R", "LR", "uR", "UR", "u8R"].iter().any(|prefix| word.is(prefix));
                if !is_raw || !self.rest().starts_with(b"\"") {
                    return Some(word);
                }
                let name = self.rest()[1..].split(|&byte| byte == b'(').next().unwrap_or_default();
                self.pass_through(1, &[b")", name, b"\""].concat());
            }
            [sign, ..] if sign.is_ascii_graphic() => return Some(self.take(1)),
            _ => self.at = start + 1,
        }
        None
    }

    fn take(&mut self, length: usize) -> Token<'a> {
        let token = Token { kind: Kind::Code, text: &self.rest()[..length], start: self.at };
        self.at += length;
        token
    }

    /// The directive whose `#` is at `start`, and whether it is `#if 0`.
    fn directive(&mut self, start: usize) -> (Token<'a>, bool) {
        let mut words = Vec::new();
        while self.rest().first().is_some_and(|&byte| byte != b'\n') {
            words.extend(self.step().map(|word| word.text));
        }
        self.at = self.text.len().min(self.at + 1);
        let kind = match words.first().copied().unwrap_or_default() {
            b"include" | b"import" => Kind::Include,
            b"if" | b"ifdef" | b"ifndef" => Kind::If,
            b"else" | b"elif" | b"elifdef" | b"elifndef" => Kind::Else,
            b"endif" => Kind::Endif,
            _ => Kind::OtherDirective,
        };
        let is_never = matches!(words[..], [b"if", b"0"]);
        (Token { kind, text: &self.text[start..self.at], start }, is_never)
    }

    fn pass_line_until(&mut self, end: u8) {
        while let [byte, ..] = *self.rest()
            && byte != end
            && byte != b'\n'
        {
            // In GBK and Shift JIS, the second half of a character may look like a backslash.
            let is_half = !self.is_utf8 && self.text[..self.at].last().is_some_and(|it| *it > 127);
            if byte == b'\\' && !is_half {
                self.pass_escape();
            } else {
                self.at += 1;
            }
        }
    }

    fn pass_escape(&mut self) {
        self.at += if self.rest().starts_with(b"\\\r\n") { 3 } else { 2 };
    }

    fn pass_through(&mut self, opening: usize, end: &[u8]) {
        self.at += opening;
        let found = self.rest().windows(end.len()).position(|part| part == end);
        self.at = found.map_or(self.text.len(), |length| self.at + length + end.len());
    }
}
