//! OpenSSH's public keys, and signatures from `ssh-keygen -Y sign`.

mod key;
mod signature;

pub use key::Key;
pub use signature::{is_signature, verifier};
