# filch_warnings(target): the strict set that all of the project's own code compiles under.
function(filch_warnings target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wformat=2 -Wvla
        ${filch_excused_warnings}
        $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
        # Enums are how the C code names its integer constants.
        $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-enum-enum-conversion -Wno-enum-float-conversion>
        $<$<BOOL:${FILCH_WERROR}>:-Werror>)
endfunction()
