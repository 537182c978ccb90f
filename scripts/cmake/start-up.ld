/* Every run registers ops from a hundred source files. Side by side, that code takes a few page faults, not one each. */
SECTIONS {
  .text.start_up : {
    *(.text.startup .text.startup.*)
    *(.text._ZN5assay*RNS_8RegistryE)        /* functions that take a Registry */
    *(.text._ZZN5assay*RNS_8RegistryEE*clI*) /* their generic lambdas */
    *(.text._ZN5assay8Registry*)             /* its members */
  }
} INSERT BEFORE .text;
