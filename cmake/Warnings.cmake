# filch_warnings(target): the strict set that all of the project's own code compiles under.
function(filch_warnings target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wformat=2 -Wvla
        ${filch_excused_warnings}
        $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
        $<$<BOOL:${FILCH_WERROR}>:-Werror>)
endfunction()
