//! A [`Host`] over `serde_json`. Its patterns are plain prefixes, its references plain pointers, and
//! its one format is `digits`.

use std::cell::RefCell;

use serde_json::Value;
use toolwatch_core::host::{Dialect, Record};
use toolwatch_core::{Host, Ref, Verdict, word};

pub(crate) struct JsonHost {
    root: Value,
    values: RefCell<Vec<Value>>,
    /// The keyword and the pointer.
    pub(crate) fault: RefCell<(String, String)>,
}

impl JsonHost {
    /// `root` is the document that references point into.
    pub(crate) fn new(root: &Value) -> JsonHost {
        let words = word::ALL.iter().map(|&word| Value::from(word));
        let values = RefCell::new([Value::Null].into_iter().chain(words).collect());
        JsonHost { root: root.clone(), values, fault: RefCell::default() }
    }

    pub(crate) fn hold(&self, value: Option<&Value>) -> Ref {
        let Some(value) = value else { return Ref::NONE };
        let mut values = self.values.borrow_mut();
        values.push(value.clone());
        Ref(values.len() as u32 - 1)
    }

    fn at(&self, value: Ref) -> Value {
        self.values.borrow()[value.0 as usize].clone()
    }

    fn text(&self, value: Ref) -> String {
        self.at(value).as_str().unwrap_or_default().to_owned()
    }
}

impl Host for JsonHost {
    fn kind(&self, value: Ref) -> Ref {
        match self.at(value) {
            _ if value == Ref::NONE => Ref::NONE,
            Value::Null => word::NULL,
            Value::Bool(_) => word::BOOLEAN,
            Value::Number(_) => word::NUMBER,
            Value::String(_) => word::STRING,
            Value::Array(_) => word::ARRAY,
            Value::Object(_) => word::OBJECT,
        }
    }

    fn word(&self, value: Ref) -> Ref {
        let text = self.text(value);
        word::ALL.iter().position(|&word| word == text).map_or(Ref::NONE, |index| Ref(index as u32 + 1))
    }

    fn number(&self, value: Ref) -> f64 {
        let value = self.at(value);
        value.as_f64().unwrap_or(f64::from(value == true))
    }

    fn size(&self, value: Ref) -> u32 {
        self.at(value).as_array().map_or_else(|| self.text(value).chars().count(), Vec::len) as u32
    }

    fn item(&self, array: Ref, index: u32) -> Ref {
        self.hold(self.at(array).get(index as usize))
    }

    fn keys(&self, object: Ref) -> Ref {
        self.hold(self.at(object).as_object().map(|members| members.keys().cloned().collect()).as_ref())
    }

    fn get(&self, object: Ref, key: Ref) -> Ref {
        self.hold(self.at(object).get(self.text(key)))
    }

    fn record(&self, records: Ref, index: u32) -> Record {
        let records = self.at(records);
        let record = &records[index as usize];
        Record {
            times: ["startTime", "endTime"].map(|key| record[key].as_f64().unwrap_or_default()),
            ids: serde_json::from_value(record["ids"].clone()).expect("eight words"),
            name: self.hold(record.get("name")),
            attributes: self.hold(record.get("attributes")),
            error_type: self.hold(record["attributes"].get("error.type")),
            events: self.hold(record.get("events")),
        }
    }

    fn same(&self, left: Ref, right: Ref) -> bool {
        if self.kind(left) == word::NUMBER {
            self.number(left) == self.number(right)
        } else {
            self.at(left) == self.at(right)
        }
    }

    fn matches(&self, pattern: Ref, text: Ref) -> Verdict {
        self.text(pattern)
            .strip_prefix('^')
            .map_or(Verdict::Unsure, |prefix| self.text(text).starts_with(prefix).into())
    }

    fn has_format(&self, format: Ref, text: Ref) -> Verdict {
        (self.text(format) != "digits" || self.text(text).bytes().all(|byte| byte.is_ascii_digit())).into()
    }

    fn dialect(&self, address: Ref) -> Dialect {
        match self.text(address) {
            address if address.contains("draft-07") => Dialect::Draft7,
            address if address.contains("2020-12") => Dialect::Draft2020,
            _ => Dialect::Unknown,
        }
    }

    fn resolve(&self, schema: Ref) -> Ref {
        let reference = self.text(self.get(schema, word::REF));
        self.hold(reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)))
    }

    fn parse_member(&self, object: Ref, key: Ref) -> Ref {
        match serde_json::from_str(&self.text(self.get(object, key))) {
            Ok(parsed @ (Value::Array(_) | Value::Object(_))) => {
                let mut copy = self.at(object);
                copy[self.text(key)] = parsed;
                self.hold(Some(&copy))
            }
            _ => Ref::NONE,
        }
    }

    fn blame(&self, keyword: Ref) {
        self.fault.replace((self.text(keyword), String::new()));
    }

    fn blame_within(&self, key: Ref, index: u32) {
        let step = if key == Ref::NONE { index.to_string() } else { self.text(key) };
        self.fault.borrow_mut().1.insert_str(0, &format!("/{step}"));
    }

    fn write_text(&self, text: Ref, into: &mut [u8]) -> usize {
        let text = self.text(text);
        let length = text.floor_char_boundary(into.len());
        into[..length].copy_from_slice(&text.as_bytes()[..length]);
        length
    }
}
