/* SPDX-License-Identifier: GPL-2.0 */
/* A 32-bit x86 program that sleeps for 0.3 s. On x86-64, system call 162 is sync. */
	.text
	.globl _start
_start:
	mov $162, %eax /* nanosleep */
	mov $duration, %ebx
	xor %ecx, %ecx
	int $0x80
	mov $1, %eax /* exit */
	xor %ebx, %ebx
	int $0x80

	.data
duration:
	.long 0, 300000000

	.section .note.GNU-stack, "", @progbits
