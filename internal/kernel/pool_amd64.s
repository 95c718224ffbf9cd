#include "textflag.h"

// Each of these applies OP to the quarters of a row: their offset, a sum and a total.
#define QUARTERS(OP) OP(0, Y0, Y4); OP(32, Y1, Y5); OP(64, Y2, Y6); OP(96, Y3, Y7)

#define CLEARSUM(at, sum, total) VPXOR sum, sum, sum
#define CLEARTOTAL(at, sum, total) VPXOR total, total, total
#define ADDROW(at, sum, total) VPADDW at(AX), sum, sum
#define ADDPOSITIVE(at, sum, total) VPMAXSW Y8, sum, sum; VPADDSW sum, total, total
#define STORETOTAL(at, sum, total) VMOVDQU total, at(DI)

// SUMROWS adds up the CX rows that SI lists, of the table at DX, and moves SI past them.
#define SUMROWS \
	QUARTERS(CLEARSUM) \
row:                   \
	MOVWLZX (SI), AX   \
	ANDL    $4095, AX  \
	SHLL    $7, AX     \
	ADDQ    DX, AX     \
	QUARTERS(ADDROW)   \
	ADDQ    $2, SI     \
	DECQ    CX         \
	JNZ     row

TEXT ·poolAVX2(SB), NOSPLIT, $0-48
	MOVQ  dst+0(FP), DI
	MOVQ  table+8(FP), DX
	MOVQ  rows_base+16(FP), SI
	MOVQ  rows_len+24(FP), BX
	MOVQ  perItem+40(FP), R8
	VPXOR Y8, Y8, Y8
	QUARTERS(CLEARTOTAL)

item:
	SUBQ R8, BX
	JLT  done
	MOVQ R8, CX
	SUMROWS
	QUARTERS(ADDPOSITIVE)
	JMP  item

done:
	QUARTERS(STORETOTAL)
	VZEROUPPER
	RET

// GATE widens sixteen signs to masks, for as many floats.
#define GATE(at, sum, total) \
	VPCMPGTW     Y8, sum, Y9              \
	VEXTRACTI128 $1, Y9, X10              \
	VPMOVSXWD    X9, Y9                   \
	VPMOVSXWD    X10, Y10                 \
	VPAND        (2*at)(BX), Y9, Y9       \
	VPAND        (2*at+32)(BX), Y10, Y10  \
	VMOVDQU      Y9, (2*at)(DI)           \
	VMOVDQU      Y10, (2*at+32)(DI)

TEXT ·unpoolAVX2(SB), NOSPLIT, $0-48
	MOVQ  dst+0(FP), DI
	MOVQ  gradient+8(FP), BX
	MOVQ  table+16(FP), DX
	MOVQ  rows_base+24(FP), SI
	MOVQ  rows_len+32(FP), CX
	VPXOR Y8, Y8, Y8
	SUMROWS
	QUARTERS(GATE)
	VZEROUPPER
	RET

#define ADDPRODUCT(at, sum, total) VPMADDWD at(AX), Y8, sum; VPADDD sum, total, total

TEXT ·denseAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ x_base+8(FP), SI
	MOVQ matrix_base+32(FP), AX
	MOVQ matrix_len+40(FP), CX
	QUARTERS(CLEARTOTAL)

pair:
	VPBROADCASTD (SI), Y8
	QUARTERS(ADDPRODUCT)
	ADDQ         $4, SI
	ADDQ         $128, AX
	DECQ         CX
	JNZ          pair
	QUARTERS(STORETOTAL)
	VZEROUPPER
	RET
