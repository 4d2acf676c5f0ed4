/* qemu's virt machine loads the whole image into RAM, and starts at its first byte. */
ENTRY(_start)

SECTIONS {
    . = 0x80000000;

    .text : { KEEP(*(.text.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : { *(.data .data.* .sdata .sdata.*) }

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.*)
        . = ALIGN(8);
        bss_end = .;
    }

    . = ALIGN(16) + 16K;
    stack_top = .;
}
