include!("../../src/tests.rs");
