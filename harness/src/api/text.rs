//! Printing a program, and reading it again.

use super::program::{Call, Program, Step, Term};
use super::verb::{Caller, Operand, Verb};
use poolproof_model::RuleSet;
use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

const RULE_SETS: [(RuleSet, &str); 3] =
    [(RuleSet::V2_2, "2.2"), (RuleSet::V3_0, "3.0"), (RuleSet::V3_5, "3.5")];

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, rules) = RULE_SETS.iter().find(|it| it.0 == self.rule_set).ok_or(fmt::Error)?;
        writeln!(f, "rules {rules}")?;
        if self.max_count != NonZeroU32::MAX {
            writeln!(f, "max_count {}", self.max_count)?;
        }
        if self.release_first_in_put {
            writeln!(f, "release_first_in_put")?;
        }
        self.calls.iter().try_for_each(|call| writeln!(f, "{call}"))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verb.word())?;
        for (operand, term) in self.verb.operands().iter().zip(&self.terms) {
            match operand {
                Operand::Choice(words) => write!(f, " {}", words[term.base as usize])?,
                _ => write!(f, " {term}")?,
            }
        }
        if self.verb.has_body() {
            let body: Vec<String> = self.body.iter().map(Call::to_string).collect();
            write!(f, " {{ {} }}", body.join("; "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Call::new(self.verb, self.operands).fmt(f)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.base)?;
        if *self == Term::from(self.base) {
            return Ok(());
        }
        f.write_str("+i")?;
        if self.step != 1 {
            write!(f, "*{}", self.step)?;
        }
        if let Some(modulus) = self.modulus {
            write!(f, "%{modulus}")?;
        }
        if self.divisor.get() != 1 {
            write!(f, "/{}", self.divisor)?;
        }
        Ok(())
    }
}

/// Why a text is no [`Program`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    line: usize,
    expected: String,
    found: Option<String>,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: expected {}", self.line, self.expected)?;
        self.found.iter().try_for_each(|found| write!(f, ", but found `{found}`"))
    }
}

impl std::error::Error for ParseError {}

impl FromStr for Program {
    type Err = ParseError;

    /// `#` begins a comment. Line breaks and `;` are only for the eye.
    fn from_str(text: &str) -> Result<Program, ParseError> {
        let mut reader = Reader::new(text);
        reader.expect("rules")?;
        let rule_set = |word: &str| Some(RULE_SETS.iter().find(|it| it.1 == word)?.0);
        let mut program = Program::empty(reader.read("2.2, 3.0 or 3.5", rule_set)?);
        if reader.skip("max_count") {
            program.max_count = reader.read("a count above 0", |word| word.parse().ok())?;
        }
        program.release_first_in_put = reader.skip("release_first_in_put");
        while !reader.words.is_empty() {
            program.calls.push(reader.call(Caller::Program)?);
        }
        Ok(program)
    }
}

struct Reader<'a> {
    /// Those that are left, last to first, each with its line.
    words: Vec<(usize, &'a str)>,
    line: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Reader<'a> {
        let mut words = Vec::new();
        for (line, text) in (1..).zip(text.lines()) {
            let code = text.split_once('#').map_or(text, |(code, _)| code);
            words.extend(code.split(';').flat_map(str::split_whitespace).map(|word| (line, word)));
        }
        words.reverse();
        Reader { words, line: 1 }
    }

    fn skip(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| next.1 == word).is_some()
    }

    fn read<T>(&mut self, expected: &str, of: impl Fn(&str) -> Option<T>) -> Result<T, ParseError> {
        let (line, found) = self.words.pop().unzip();
        self.line = line.unwrap_or(self.line);
        found.and_then(of).ok_or_else(|| ParseError {
            line: self.line,
            expected: expected.to_owned(),
            found: found.map(str::to_owned),
        })
    }

    fn expect(&mut self, word: &str) -> Result<(), ParseError> {
        self.read(&format!("`{word}`"), |found| (found == word).then_some(()))
    }

    fn call(&mut self, caller: Caller) -> Result<Call, ParseError> {
        let expected = if caller == Caller::Program { "a call" } else { "a destructor's call" };
        let verb = self.read(expected, |word| {
            Verb::ALL.iter().copied().find(|verb| verb.word() == word && verb.is_open_to(caller))
        })?;
        let terms = verb.operands().iter().map(|&operand| self.operand(operand));
        let mut call = Call::new(verb, terms.collect::<Result<Vec<_>, _>>()?);
        if verb.has_body() {
            self.expect("{")?;
            let caller = if verb == Verb::OnDestroy { Caller::Destructor } else { caller };
            while !self.skip("}") {
                call.body.push(self.call(caller)?);
            }
        }
        Ok(call)
    }

    fn operand(&mut self, operand: Operand) -> Result<Term, ParseError> {
        let Operand::Choice(words) = operand else { return self.read("a number", term) };
        self.read(&words.join(" or "), |word| {
            Some(Term::from(words.iter().position(|&it| it == word)? as u32))
        })
    }
}

fn term(word: &str) -> Option<Term> {
    let Some((base, rest)) = word.split_once("+i") else {
        return word.parse::<u32>().ok().map(Term::from);
    };
    let (rest, divisor) = rest.split_once('/').unwrap_or((rest, "1"));
    let (rest, modulus) = match rest.split_once('%') {
        Some((rest, modulus)) => (rest, Some(modulus.parse().ok()?)),
        None => (rest, None),
    };
    let step = if rest.is_empty() { 1 } else { rest.strip_prefix('*')?.parse().ok()? };
    Some(Term { base: base.parse().ok()?, step, modulus, divisor: divisor.parse().ok()? })
}
