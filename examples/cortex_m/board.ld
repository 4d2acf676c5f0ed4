/* Arm's MPS2 board with the AN386 image, a Cortex-M4. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS {
    .vectors : {
        LONG(ORIGIN(RAM) + LENGTH(RAM)) /* the first stack pointer */
        KEEP(*(.vectors))
    } > FLASH

    .text : { *(.text .text.* .rodata .rodata.*) } > FLASH

    .init_array : ALIGN(4) {
        init_start = .;
        KEEP(*(.init_array .init_array.*))
        init_end = .;
    } > FLASH

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.*)
        . = ALIGN(4);
        bss_end = .;
    } > RAM

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
