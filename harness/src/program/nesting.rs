//! Following how the activities of an operation nest.

use poolproof_model::Event;

/// A value for the operation, and one for each activity that has begun and not ended. An activity
/// starts with a copy of the value around it, and what is written there ends with the activity.
#[derive(Clone, Debug)]
pub struct Nesting<T>(Vec<T>);

impl<T: Default> Default for Nesting<T> {
    fn default() -> Nesting<T> {
        Nesting(vec![T::default()])
    }
}

impl<T: Clone> Nesting<T> {
    /// Before an operation's first event.
    pub fn new(outermost: T) -> Nesting<T> {
        Nesting(vec![outermost])
    }

    /// The same for the next operation, in the room that the last one left.
    pub fn restart(&mut self, outermost: T) {
        self.0.clear();
        self.0.push(outermost);
    }

    /// Takes in the next event, and returns the value of the activity that is then innermost.
    #[inline]
    pub fn read(&mut self, event: Event) -> &mut T {
        match event {
            Event::Began(_) => self.0.push(self.innermost().clone()),
            Event::Ended(_) => _ = self.0.pop(),
            _ => {}
        }
        self.0.last_mut().expect("only an activity that began ends")
    }

    /// The values, the operation's own first.
    pub fn open(&self) -> &[T] {
        &self.0
    }

    /// The last of them.
    pub fn innermost(&self) -> &T {
        self.0.last().expect("only an activity that began ends")
    }
}
