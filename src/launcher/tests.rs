//! Launch lines, vendor by vendor.
