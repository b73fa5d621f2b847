//! Recording a frame: uniforms, bindings, pipelines and the order of passes.

pub(crate) mod bindings;
pub(crate) mod passes;
pub(crate) mod pipelines;
pub(crate) mod scaling;
pub(crate) mod uniforms;
