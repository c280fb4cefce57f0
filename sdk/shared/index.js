// The package holds types only. This file lets an import of it resolve at run time.
export {};
