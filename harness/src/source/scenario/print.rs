//! Writing scenarios, so that the parser reads them back as they were.

use super::syntax::{Expectation, Scenario, Statement};
use crate::program::{Engine, Id, Program, Rule, all_ids, destroyed, faults, short_name, spell};
use std::fmt;
use std::num::NonZeroU32;

impl Scenario {
    /// `program` as a scenario, with the model's answers as `expect` lines.
    pub fn recording(program: &Program) -> Scenario {
        let mut model = program.setup.model();
        let mut statements = Vec::new();
        let expect = |expectation| Statement::Expect(Box::new(expectation));
        for &op in &program.ops {
            let events = model.apply(op);
            statements.push(Statement::Op(op));
            let fault = faults(events).next().map(|fault| Rule::of_fault(fault.0));
            statements.extend(fault.map(|rule| expect(Expectation::Fault(rule))));
            if destroyed(events).next().is_some() {
                statements.push(expect(Expectation::Destroyed(destroyed(events).collect())));
            }
        }
        let live = all_ids(&model).map(|id| (id, model.count(id))).filter(|&(_, count)| count > 0);
        statements.push(expect(Expectation::Live(live.collect())));
        let statements = folded(&statements);
        let objects =
            program.ops.iter().flat_map(|op| op.operands()).max().map_or(0, |id| id.0 + 1);
        Scenario {
            title: None,
            engines: vec![Engine::for_rules(program.setup.rule_set)],
            max_count: Some(program.setup.max_count).filter(|&most| most != NonZeroU32::MAX),
            names: (0..objects).map(|id| short_name(Id(id))).collect(),
            lines: (1..).take(statements.len()).collect(),
            steps: statements.len() as u64,
            statements,
        }
    }

    fn write_expectation(&self, f: &mut fmt::Formatter<'_>, what: &Expectation) -> fmt::Result {
        let name = |id: &Id| &self.names[id.0 as usize];
        match what {
            Expectation::Count(id, count) => write!(f, "expect count {} {count}", name(id)),
            Expectation::Live(live) => {
                f.write_str("expect live")?;
                live.iter().try_for_each(|(id, count)| write!(f, " {}={count}", name(id)))
            }
            Expectation::Destroyed(ids) => {
                f.write_str("expect destroyed")?;
                ids.iter().try_for_each(|id| write!(f, " {}", name(id)))
            }
            Expectation::Fault(rule) => write!(f, "expect fault {rule}"),
            Expectation::Warning(rule) => write!(f, "expect warning {rule}"),
        }
    }
}

/// Writes a long run of the same one or two statements as a `repeat`.
fn folded(mut rest: &[Statement]) -> Vec<Statement> {
    const LONG_RUN: usize = 8;
    let mut statements = Vec::new();
    while let Some(first) = rest.first() {
        let times =
            |body: &[Statement]| rest.chunks(body.len()).take_while(|&next| next == body).count();
        let mut bodies = (1..=rest.len().min(2)).map(|length| &rest[..length]);
        if let Some(body) = bodies.find(|body| times(body) >= LONG_RUN) {
            let times = times(body);
            statements.push(Statement::Repeat(times as u64, statements.len() + body.len() + 1));
            statements.extend_from_slice(body);
            statements.push(Statement::End);
            rest = &rest[body.len() * times..];
        } else {
            statements.push(first.clone());
            rest = &rest[1..];
        }
    }
    statements
}

/// The canonical text. A file's scenarios, printed one after another, read back as that file.
impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(title) = &self.title {
            writeln!(f, "{}", format!("scenario {title}").trim_end())?;
        }
        if !self.engines.is_empty() {
            f.write_str("engine")?;
            self.engines.iter().try_for_each(|engine| write!(f, " {engine}"))?;
            writeln!(f)?;
        }
        if let Some(most) = self.max_count {
            writeln!(f, "max-count {most}")?;
        }
        let mut depth = 0;
        for statement in &self.statements {
            depth -= usize::from(*statement == Statement::End);
            f.write_str(&"  ".repeat(depth))?;
            match statement {
                Statement::Op(op) => write!(f, "{}", spell(*op, |id| &self.names[id.0 as usize]))?,
                Statement::Expect(expectation) => self.write_expectation(f, expectation)?,
                Statement::Repeat(times, _) => {
                    write!(f, "repeat {times}")?;
                    depth += 1;
                }
                Statement::End => f.write_str("end")?,
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Scenario::recording(self))
    }
}

/// A scenario too, so that whatever a failing test or fuzzer prints can be given to `check`.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
