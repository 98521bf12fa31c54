//! Finds, before anything runs, a `${name}` that no earlier step saves.

use super::saved;
use super::step::Step;

/// The names that are saved so far. Where no step saves any, `${...}` is ordinary text.
pub(crate) struct Names(Option<Vec<String>>);

impl Names {
    pub(crate) fn used_in<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Self {
        let saves = |step: &Step| matches!(step, Step::Call { save, .. } if !save.is_empty());
        Self(steps.into_iter().any(saves).then(Vec::new))
    }

    pub(crate) fn follow(&mut self, steps: &[Step]) -> Result<(), String> {
        for (index, step) in steps.iter().enumerate() {
            let written = match step {
                Step::Call { input, expect, .. } => {
                    format!("{} {}", serde_json::Value::from(input.clone()), expect.text())
                }
                other => other.to_string(),
            };
            self.require(&written).map_err(|problem| format!("step {} ({step}): {problem}", index + 1))?;
            if let (Step::Call { save, .. }, Some(names)) = (step, &mut self.0) {
                names.extend(save.keys().cloned());
            }
        }
        Ok(())
    }

    pub(crate) fn require(&self, text: &str) -> Result<(), String> {
        let Some(names) = &self.0 else { return Ok(()) };
        match saved::references(text).find(|name| !names.iter().any(|known| known == name)) {
            Some(name) => Err(format!("no earlier step saves ${{{name}}}")),
            None => Ok(()),
        }
    }
}
