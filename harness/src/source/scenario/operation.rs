//! Reading an operation: its operands, its last word, and a callback's line.

use super::problem::{Problem, quoted};
use super::reader::{Reader, valid_name};
use super::words::Word;
use crate::program::{
    Id, Keyword, ONE_STEP, Op, Service, introduced, reword, same_keyword, with_deed,
    without_cleanup, word_in,
};

impl<'a, W: Iterator<Item = Word<'a>>> Reader<'_, W> {
    pub(super) fn operation(&mut self, keyword: Keyword) -> Result<Op, Problem> {
        self.form(keyword.operand_form()).keyword = Some(keyword);
        let template = keyword.template();
        if template.callback().is_some() {
            let owner = self.bound_name()?;
            let line = self.callback_line(keyword)?;
            let op = with_deed(template.rename(|_| owner), line);
            return Ok(op.expect("the line is one that a callback may run"));
        }
        let mut op = template;
        let mut names = Vec::new();
        for position in 0..template.operands().count() {
            if keyword == Keyword::Set && position == 1 && self.null()? {
                let field = word_in(op).expect("`set` names a field");
                return Ok(Op::Service(Service::Set(names[0], field, None)));
            }
            names.push(self.operand(template)?);
            if position == 0 && word_in(op).is_some() {
                let what = if keyword == Keyword::Set { "a field" } else { "a key" };
                let word = self.word(what)?;
                op = reword(op, |_| self.bindings.word(&word.text));
            }
        }
        self.last_word(op.rename(|Id(position)| names[position as usize]))
    }

    /// The operation after `on-... NAME`.
    fn callback_line(&mut self, callback: Keyword) -> Result<Op, Problem> {
        let word = self.word("an operation")?;
        let is_allowed = |keyword: &Keyword| keyword.template().line().is_some();
        let allowed: Vec<_> = Keyword::all().filter(is_allowed).map(Keyword::spelling).collect();
        match Keyword::parse(&word.text) {
            Some(keyword) if is_allowed(&keyword) => self.operation(keyword),
            Some(_) => {
                let who = if callback == Keyword::OnDestroy { "destructor" } else { "callback" };
                Err(Problem::new(&word.span, format!("a {who} cannot {}", quoted(&word)))
                    .help(format!("write one of: {}", allowed.join(", "))))
            }
            None => Err(Problem::unknown("call", &word, &allowed)),
        }
    }

    /// Takes the next word if it means a null pointer.
    fn null(&mut self) -> Result<bool, Problem> {
        let is_null =
            |word: &Word| ["null", "nullptr"].iter().any(|it| same_keyword(&word.text, it));
        let Some(word) = self.words.next_if(is_null) else { return Ok(false) };
        if self.bindings.look_up(&word).is_ok() {
            let message =
                format!("{} is both a null pointer and the name of an object", quoted(&word));
            return Err(Problem::new(&word.span, message).help("give the object another name"));
        }
        Ok(true)
    }

    /// `op`, as changed by the word that may follow its operands.
    fn last_word(&mut self, op: Op) -> Result<Op, Problem> {
        if let Some(removal) = without_cleanup(op)
            && self.take("no-cleanup")
        {
            Ok(removal)
        } else if let Op::Service(Service::Listen(node)) = op
            && self.take("fixed")
        {
            Ok(Op::Service(Service::ListenFixed(node)))
        } else if let Op::Service(Service::RunAction(node, action, _)) = op {
            let steps = match self.words.peek().is_some() {
                false => ONE_STEP,
                true if self.take("forever") => None,
                true => Some(self.live_count()?),
            };
            Ok(Op::Service(Service::RunAction(node, action, steps)))
        } else {
            Ok(op)
        }
    }

    fn take(&mut self, spelling: &str) -> bool {
        self.words.next_if(|word| same_keyword(&word.text, spelling)).is_some()
    }

    fn operand(&mut self, op: Op) -> Result<Id, Problem> {
        if introduced(op).is_none() {
            return self.bound_name();
        }
        let name = self.word("a name").and_then(valid_name)?;
        Ok(self.bindings.bind(&name.text))
    }
}
