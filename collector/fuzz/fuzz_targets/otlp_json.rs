#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| toolwatch_fuzz::check(body, toolwatch::otlp::Encoding::Json));
