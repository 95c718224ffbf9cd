#include "textflag.h"

// byteOfColumn says which byte of a word holds the bit of each of 32 columns.
DATA byteOfColumn<>+0(SB)/8, $0x0000000000000000
DATA byteOfColumn<>+8(SB)/8, $0x0101010101010101
DATA byteOfColumn<>+16(SB)/8, $0x0202020202020202
DATA byteOfColumn<>+24(SB)/8, $0x0303030303030303
GLOBL byteOfColumn<>(SB), RODATA|NOPTR, $32

// COLUMNS writes the low 32 bits of a word, held four times over, as bytes of 0 or 1.
#define COLUMNS(words, at) \
	VPSHUFB Y13, words, words \
	VPAND   Y14, words, words \
	VPMINUB Y12, words, words \
	VMOVDQU words, at(DI)

// A plane is two overlapping stores: columns 0 to 31, and 20 to 51.
TEXT ·writePlanesAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst_base+0(FP), DI
	MOVQ         sets_base+24(FP), SI
	MOVQ         sets_len+32(FP), CX
	VMOVDQU      byteOfColumn<>(SB), Y13
	MOVQ         $0x8040201008040201, AX // each column's bit within its byte
	VMOVQ        AX, X14
	VPBROADCASTQ X14, Y14
	MOVQ         $1, AX
	VMOVQ        AX, X12
	VPBROADCASTB X12, Y12

plane:
	VPBROADCASTQ (SI), Y0
	VPSRLQ       $20, Y0, Y1
	COLUMNS(Y0, 0)
	COLUMNS(Y1, 20)
	ADDQ         $8, SI
	ADDQ         $52, DI
	DECQ         CX
	JNZ          plane
	VZEROUPPER
	RET
